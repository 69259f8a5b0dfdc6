package dev.turnout.brokers.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Scratch;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void anEndpointMeansTheSameOnTheRouteAndInTheUrl() {
    assertThat(read("sqs://eu-west-1?endpoint=http://127.0.0.1:9324", "legacy", ""))
        .isEqualTo(read("sqs://eu-west-1", "legacy", "endpoint: http://127.0.0.1:9324/"))
        .returns(URI.create("http://127.0.0.1:9324"), SqsSettings::endpoint);
  }

  @Test
  void theExamplesLoadAndOnlyTheFifoRouteIsOrdered() {
    Config config = ConfigFile.load(Scratch.checkout().resolve("config/examples/sqs.yaml"));
    assertThat(config.routes().values())
        .filteredOn(RouteConfig::ordered)
        .map(RouteConfig::name)
        .containsExactly("payments");
  }

  @ParameterizedTest
  @CsvSource({
    "sqs://AKIA:hunter2@eu-west-1, legacy, '', takes no login",
    "sqs://127.0.0.1:9324, legacy, '', must name a region",
    "sqs://eu-west-1?region=x, legacy, '', unknown parameter",
    "sqs://eu-west-1, legacy, 'endpoint: 127.0.0.1:9324', endpoint like http://",
    "sqs://eu-west-1, legacy, 'endpoint: http://me:hunter2@127.0.0.1', with no login",
    "sqs://eu-west-1, legacy, 'visibility: 1s', use 3s to 1h",
    "sqs://eu-west-1, '{queue: legacy, group: php}', '', has no consumer groups",
    "sqs://eu-west-1, orders.legacy.fifo, '', write orders-legacy.fifo",
    "sqs://eu-west-1, http://127.0.0.1:9324/1/legacy, '', set `endpoint` to that server",
    "sqs://eu-west-1, arn:aws:sqs:eu-west-1:1:legacy, '', name or URL",
    "sqs://eu-west-1, https://sqs.us-east-2.amazonaws.com/1/legacy, '', a queue in us-east-2"
  })
  void saysHowToFix(String broker, String legacy, String more, String fix) {
    assertThatThrownBy(() -> read(broker, legacy, more))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(fix)
        .hasMessageNotContaining("hunter2");
  }

  private static SqsSettings read(String broker, String legacy, String more) {
    String route =
        "broker: %s\nsource: orders\nlegacy: %s\nkey: id\n%s".formatted(broker, legacy, more);
    byte[] yaml = ("routes:\n  orders:\n" + route.indent(4)).getBytes(UTF_8);
    Config config =
        ConfigFile.load(Path.of("turnout.yaml"), yaml, Map.of(), ConfigFile.installedBrokers());
    return (SqsSettings) config.routes().get("orders").broker();
  }
}
