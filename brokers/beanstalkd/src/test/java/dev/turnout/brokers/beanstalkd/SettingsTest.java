package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Scratch;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void theExampleLoads() {
    Config config = ConfigFile.load(Scratch.checkout().resolve("config/examples/beanstalkd.yaml"));
    assertThat(config.routes().get("orders").broker().namespace())
        .isEqualTo("beanstalk://127.0.0.1:11300");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          beanstalk://me:hunter2@127.0.0.1 | legacy | beanstalkd has none
          beanstalk://127.0.0.1/orders | legacy | one server and nothing else
          beanstalk://127.0.0.1:99999 | legacy | a port above 65535
          beanstalk://127.0.0.1 | "a b" | is not a tube's name
          beanstalk://127.0.0.1 | -legacy | no - at the start
          beanstalk://127.0.0.1 | "legacy:buried" | can only be a `dlq`
          beanstalk://127.0.0.1 | {queue: legacy, dlq: buried} | write TUBE:buried
          """)
  void saysHowToFix(String broker, String legacy, String fix) {
    byte[] yaml =
        "routes:\n  orders:\n    broker: %s\n    source: orders\n    legacy: %s\n    key: id\n"
            .formatted(broker, legacy)
            .getBytes(UTF_8);
    assertThatThrownBy(
            () ->
                ConfigFile.load(
                    Path.of("turnout.yaml"), yaml, Map.of(), ConfigFile.installedBrokers()))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(fix)
        .hasMessageNotContaining("hunter2");
  }
}
