package dev.turnout.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.sqs.ElasticMq;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The demo checks its own verdicts and its count, and exits 4 if either contradicts the story. */
class DemoTest {
  private static final String COUNT =
      "(?s)rolled back by the guard.* [1-9]\\d+ messages that waited.* [1-9]\\d* dead letters replayed.*2400 produced, 2400 invoiced; 0 lost";

  private final Turnout turnout = new Turnout();
  private final Path folder = turnout.folder().resolve("turnout-demo");

  static Stream<Named<Supplier<String>>> brokers() {
    return Stream.of(
        Named.of("RabbitMQ", () -> RabbitServer.shared().url()),
        Named.of(
            "Kafka",
            () ->
                KafkaFixture.shared()
                    .routeYaml()
                    .lines()
                    .findFirst()
                    .orElseThrow()
                    .replace("broker: ", "")),
        Named.of(
            "SQS",
            () -> "sqs://" + ElasticMq.REGION + "?endpoint=" + ElasticMq.shared().endpoint()));
  }

  @Test
  @Tag("archive")
  void playsFromTheReleaseArchiveAndLeavesAFolderThatCompareCanJudge() {
    turnout.fromArchive();
    Command demo = turnout.command("demo", "--rate", "5000").assertExit(0);
    assertThat(demo.out())
        // One call for each order, so the shadow made none.
        .contains("The payment service had 400 calls, and declined 11.")
        .containsPattern(
            "invoices.tax, in \\d+: .*\\R +order-\\d+: [\\d.]+ on legacy, [\\d.]+ on the")
        .contains("customers.balance, in ", "POST /charges", "0 of 400 messages differ")
        .doesNotContain("stock.qty", "invoices.id", "invoices.status")
        .containsPattern(COUNT);
    assertThat(demo.out().lines().filter(line -> line.contains("verdict:")).map(String::strip))
        .containsExactly("verdict: abort", "verdict: pass", "verdict: pass", "verdict: abort");
    assertThat(demo.err()).isEmpty();
    assertThat(folder.resolve("report.html")).content(UTF_8).contains("GatewayTimeout");

    JsonNode route =
        turnout
            .command("compare", "--json", "-c", "turnout-demo/turnout.yaml")
            .assertExit(1)
            .json()
            .at("/routes/orders");
    assertThat(
            route.at("/sides/legacy/success").asInt()
                + route.at("/sides/candidate/success").asInt())
        .isEqualTo(2400);
    assertThat(route.at("/sides/candidate/dlq_arrivals"))
        .isEqualTo(route.at("/sides/candidate/failed"));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("brokers")
  void playsOnARealBrokerAndKeepsItsPasswordOutOfTheFolder(Supplier<String> url) {
    Command demo = turnout.command("demo", "--rate", "5000", "--broker", url.get()).assertExit(0);
    assertThat(demo.out()).containsPattern(COUNT).doesNotContain(":guest");
    assertThat(folder.resolve("turnout.yaml")).content(UTF_8).doesNotContain(":guest");
  }

  @Test
  void leavesSomeoneElsesFolderAlone() throws IOException {
    Path mine = Files.writeString(Files.createDirectory(folder).resolve("shop.db"), "mine");
    assertThat(turnout.command("demo").assertExit(2).err()).contains("not the demo's");
    assertThat(mine).hasContent("mine");
  }
}
