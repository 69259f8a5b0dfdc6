package dev.turnout.app.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EvidenceCommandsTest {
  private static String outcomes(List<TestMessage> samples, String outcome, String total) {
    return samples.stream()
        .map(
            sample ->
                """
                {"message_id":"%s","outcome":"%s","time":"%s","effects":[{"type":"email","total":%s}]}
                """
                    .formatted(sample.id(), outcome, Instant.now(), total))
        .collect(Collectors.joining());
  }

  @Test
  void aShadowsFailuresAreFoundExportedAndReplayedWithTheRouterStopped() throws IOException {
    TableFixture table = new TableFixture(TestDatabase.Kind.SQLITE.create());
    try (TestRoute route = new TestRoute(table)) {
      Turnout turnout = route.configure(0, 100, "abort: {queue_age: 10m}");
      Files.writeString(
          turnout.file(),
          Files.readString(turnout.file())
              .replace("legacy: {", "legacy: {outcomes: php.jsonl, ")
              .replace("shadow: {", "shadow: {outcomes: jvm.jsonl, "));
      turnout.start();
      List<TestMessage> samples = route.publish(100);
      route.awaitIn(samples, route.legacy);
      route.awaitIn(samples, route.shadow);
      turnout.router().stop();
      Path jvm = turnout.folder().resolve("jvm.jsonl");
      Files.writeString(
          turnout.folder().resolve("php.jsonl"), outcomes(samples, "success", "1.50"));
      Files.writeString(
          jvm,
          outcomes(samples.subList(0, 60), "failed", "1.49")
              + outcomes(samples.subList(60, 100), "success", "1.49"));

      JsonNode report =
          turnout
              .command("compare", "--json", "--html", "out/report.html")
              .assertExit(1)
              .json()
              .at("/routes/orders");
      assertThat(report.at("/checks/0/name").asText()).isEqualTo("error_rate");
      assertThat(report.at("/sides/shadow/accounting/failed").asInt()).isEqualTo(60);
      assertThat(turnout.folder().resolve("out/report.html")).content().contains("rounding");

      JsonNode fixture = turnout.command("export", "orders", "m-7").assertExit(0).json();
      assertThat(fixture.at("/message/body").asText()).isEqualTo(samples.get(7).body());
      assertThat(fixture.at("/results/legacy/outcome").asText()).isEqualTo("success");
      assertThat(fixture.at("/results/shadow/effects/0/total").asText()).isEqualTo("1.49");

      turnout.command("replay", "orders", "--limit", "30").assertExit(0);
      assertThat(table.take(route.shadow))
          .containsExactlyElementsOf(samples.stream().limit(30).map(TestMessage::body).toList());
      assertThat(table.take(route.legacy)).isEmpty();
      Files.writeString(
          jvm, outcomes(samples.subList(0, 30), "success", "1.5"), StandardOpenOption.APPEND);
      report = turnout.command("compare", "--json").assertExit(1).json().at("/routes/orders");
      assertThat(report.at("/replay/both_succeeded").asInt()).isEqualTo(30);
      assertThat(report.at("/effects/mismatched").asInt()).isEqualTo(40);
    }
  }

  @Test
  void compareWorksWithNoRouterAndAnUnreachableBroker() throws IOException {
    try (Turnout turnout = new Turnout()) {
      String yaml =
          """
          routes:
            orders:
              broker: amqp://app:s3cret@127.0.0.1:%d
              source: orders
              legacy: old
              candidate: {queue: new, outcomes: "*.jsonl"}
              key: order_id
          """
              .formatted(Ports.free());
      turnout.configure(yaml + "    abort: {error_rate: 5%}\n");
      List<TestMessage> samples = IntStream.range(0, 60).mapToObj(TestMessage::numbered).toList();
      Files.writeString(turnout.folder().resolve("jvm.jsonl"), outcomes(samples, "success", "1"));
      assertThat(turnout.command("compare").assertExit(0).out())
          .contains("orders: PASS", "coverage is unknown");

      turnout.configure(
          yaml.replace("queue: new,", "queue: new, dlq: dead,") + "    abort: {error_rate: 5%}\n");
      Command unknown =
          turnout.command("compare", "orders", "--since", "2020-01-31", "--json").assertExit(3);
      assertThat(unknown.json().at("/routes/orders/sides/candidate/dlq_arrivals").isNull())
          .isTrue();
      assertThat(unknown.out() + unknown.err()).doesNotContain("s3cret");
      assertThat(turnout.command("compare", "--since", "yesterday").assertExit(2).err())
          .contains("write it like 24h");
    }
  }
}
