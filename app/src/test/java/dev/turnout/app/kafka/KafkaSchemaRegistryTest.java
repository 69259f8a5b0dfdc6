package dev.turnout.app.kafka;

import static dev.turnout.testkit.kafka.MockRegistry.frame;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.router.Buckets;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.MockRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class KafkaSchemaRegistryTest {
  private static final String PAID =
      """
      {"type":"record","name":"shop.Paid","fields":[{"name":"order_id","type":"long"}]}""";

  private final KafkaFixture kafka = KafkaFixture.shared();

  @Test
  void routesAvroByItsKeyAndKeepsTheOrderWhileTheRegistryLacksASchema() throws IOException {
    try (MockRegistry registry = new MockRegistry();
        TestRoute route = new TestRoute(kafka)) {
      int key = registry.register(route.source + "-key", "AVRO", "\"long\"");
      int first = registry.register(route.source + "-value", "AVRO", PAID);
      Turnout turnout = route.configure(50, 0, "schema_registry: " + registry.url());
      InProcess.turnout(turnout.folder(), "check", "--create").assertExit(0);
      assertThat(registry.idsOf(route.candidate + "-value")).containsExactly(first);

      Path empty = Files.write(turnout.folder().resolve("value"), new byte[0]);
      Path keyFile = Files.write(turnout.folder().resolve("key"), frame(key, avro(7)));
      JsonNode explained =
          InProcess.turnout(
                  turnout.folder(),
                  "explain",
                  "orders",
                  "--json",
                  "--body=" + empty,
                  "--record-key=" + keyFile)
              .assertExit(0)
              .json();
      assertThat(explained.get("key").asText()).isEqualTo("7");

      turnout.start().awaitSplit(50, 0);
      int second = registry.register(route.source + "-value", "AVRO", PAID.replace("Paid", "Sent"));
      registry.become(MockRegistry.State.BEHIND);
      publish(route, key, second, first);
      turnout.router().awaitThat("it holds", () -> turnout.log().contains("needs its schema"));
      assertThat(arrived(route)).isZero();

      registry.become(MockRegistry.State.UP);
      turnout.router().awaitThat("all have arrived", () -> arrived(route) == 80);
      assertThat(received(route.candidate)).isEqualTo(expected(true, second, first));
      assertThat(received(route.legacy)).isEqualTo(expected(false, second, first));
    }
  }

  /** Twenty orders for each schema, each with a tombstone, on one partition. */
  private void publish(TestRoute route, int keySchema, int... valueSchemas) {
    kafka.send(
        Map.of(),
        IntStream.range(0, 40 * valueSchemas.length)
            .mapToObj(
                i ->
                    new ProducerRecord<>(
                        route.source,
                        0,
                        frame(keySchema, avro(i % 40 / 2)),
                        i % 2 == 0 ? frame(valueSchemas[i / 40], avro(i % 40 / 2)) : null))
            .toList());
  }

  private static List<String> expected(boolean candidate, int... schemas) {
    return IntStream.of(schemas)
        .boxed()
        .flatMap(
            schema ->
                IntStream.range(0, 20)
                    .filter(order -> (Buckets.of(TestRoute.NAME, "" + order) < 5000) == candidate)
                    .boxed()
                    .flatMap(order -> List.of(schema + ":" + order, "null:" + order).stream()))
        .toList();
  }

  private List<String> received(String topic) {
    return kafka.topics.read(topic).stream()
        .map(one -> (one.value() == null ? "null" : "" + one.value()[4]) + ":" + one.key()[5] / 2)
        .toList();
  }

  private int arrived(TestRoute route) {
    return received(route.legacy).size() + received(route.candidate).size();
  }

  /** Avro writes a number below 64 as its double, in one byte. */
  private static byte[] avro(int number) {
    return new byte[] {(byte) (2 * number)};
  }
}
