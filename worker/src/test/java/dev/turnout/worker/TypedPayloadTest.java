package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.MockRegistry;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TypedPayloadTest {
  private static final UUID ID = UUID.fromString("12345678-1234-4234-8234-1234567890ab");
  private static final String SYMFONY_UUID =
      "O:4:\"Ship\":1:{s:7:\"orderId\";O:28:\"Symfony\\Component\\Uid\\UuidV4\":1:{s:6:\"\0*\0uid\";s:36:\"%s\";}}"
          .formatted(ID);

  private static final String PAID =
      """
      {"type":"record","name":"shop.Paid","fields":[{"name":"order_id","type":"long"}]}""";

  record Ship(UUID orderId) {}

  record Paid(long orderId) {}

  @Test
  void bindsKombusTypedValues() {
    record Remind(UUID orderId, BigDecimal total, Instant at) {}
    record Call(Remind kwargs) {}
    String task =
        """
        {"task":"remind","id":"1","args":[],"kwargs":{
          "order_id":{"__type__":"uuid","__value__":{"hex":"123456781234423482341234567890ab"}},
          "total":{"__type__":"decimal","__value__":"19.90"},
          "at":{"__type__":"datetime","__value__":"1970-01-01T01:00:00+01:00"}}}
        """;
    assertThat(bound("celery", task, Call.class))
        .containsExactly(new Call(new Remind(ID, new BigDecimal("19.90"), Instant.EPOCH)));
  }

  @Test
  void bindsPythonsBytesWhicheverWayKombuWroteThem() {
    record Call(List<byte[]> args) {}
    String task =
        """
        {"task":"store","id":"1","kwargs":{},"args":[{"__type__":"bytes","__value__":"abcd"},
         {"__type__":"base64","__value__":"/wA="},"AQI="]}""";

    assertThat(((Call) bound("celery", task, Call.class).get(0)).args())
        .containsExactly(new byte[] {'a', 'b', 'c', 'd'}, new byte[] {-1, 0}, new byte[] {1, 2});
  }

  @Test
  void bindsAUuidObjectAsItsTextOrAsItWasWritten() {
    record Uid(String uid) {}
    record Spelt(Uid orderId) {}
    assertThat(bound("php", SYMFONY_UUID, Ship.class)).containsExactly(new Ship(ID));
    assertThat(bound("php", SYMFONY_UUID, Spelt.class))
        .containsExactly(new Spelt(new Uid(ID.toString())));
    assertThat(bound("php", SYMFONY_UUID, Paid.class)).containsExactly("MalformedPayload");
  }

  @Test
  void bindsAGlobalIdAsItsModelsId() {
    record Call(List<Long> args) {}
    String job = "{\"class\":\"Ship\",\"args\":[{\"_aj_globalid\":\"gid://shop/Order/7\"}]}";
    assertThat(bound("sidekiq", job, Call.class)).containsExactly(new Call(List.of(7L)));
  }

  @Test
  void aTypeThatTakesAnythingGetsWhatTheProducerWrote() {
    record Call(List<JsonNode> args) {}
    String job = "{\"class\":\"Ship\",\"args\":[{\"_aj_globalid\":\"gid://shop/Order/7\"}]}";
    assertThat(bound("sidekiq", job, Call.class).toString()).contains("gid://shop/Order/7");
    assertThat(bound("php", SYMFONY_UUID, JsonNode.class))
        .map(Object::toString)
        .containsExactly("{\"orderId\":{\"uid\":\"" + ID + "\"}}");
  }

  @Test
  void aStringThatTheKeyEntersStillBindsAsTextBesideATypedValue() {
    record Mixed(String event, BigDecimal total) {}
    String body =
        """
        {"event":"{\\"id\\": 7}","total":{"__type__":"decimal","__value__":"19.90"}}""";
    List<Mixed> handled = new CopyOnWriteArrayList<>();
    new InMemoryWorker()
        .set("key", "event.id")
        .add(body, Map.of())
        .run(Mixed.class, (mixed, job) -> handled.add(mixed));
    assertThat(handled).containsExactly(new Mixed("{\"id\": 7}", new BigDecimal("19.90")));
  }

  @Test
  void aListenersOutcomeHasTheIdAndTypeThatTheRouterReads(@TempDir Path folder) throws IOException {
    try (MockRegistry registry = new MockRegistry();
        OutcomeReporter reporter =
            new OutcomeReporter(
                Map.of(
                    "schema_registry",
                    registry.url(),
                    "id",
                    "order_id",
                    "outcomes",
                    folder.toString()),
                Map.of())) {
      byte[] body = MockRegistry.frame(registry.register("v", "AVRO", PAID), new byte[] {14});
      Message message = new PlainMessage(body, Map.of(), Map.of());
      reporter.report(
          () ->
              new OutcomeReporter.Attempt(
                  "q", message, 1, Outcome.Result.SUCCESS, null, Duration.ZERO));
    }
    try (Stream<Path> files = Files.list(folder.resolve("q"))) {
      assertThat(files.findFirst().orElseThrow()).content().contains("\"7\"", "shop.Paid");
    }
  }

  @Test
  void entersJsonInAStringOnlyForATypeThatIsNotText() {
    record Event(
        @JsonProperty("Message") Paid paid, List<Paid> all, Map<String, Long> n, String s) {}
    String body =
        """
        {"Message":"{\\"order_id\\":7}","all":"[{\\"order_id\\":8}]","n":"{\\"a\\":9}","s":"[1]"}
        """;
    assertThat(bound("json", body, Event.class))
        .containsExactly(new Event(new Paid(7), List.of(new Paid(8)), Map.of("a", 9L), "[1]"));
    assertThat(bound("json", body.replace("7}", "7}}"), Event.class))
        .containsExactly("MalformedPayload");
  }

  @Test
  void jobsWaitForARegistryThatIsDownAndUseUpNoAttempt() {
    try (MockRegistry registry = new MockRegistry()) {
      int id = registry.register("orders-value", "AVRO", PAID);
      registry.become(MockRegistry.State.FAILING);
      InMemoryWorker harness = new InMemoryWorker().set("schema_registry", registry.url());
      harness.add("{\"order_id\":6}", Map.of("type", "shop.Paid"));
      harness.add(new String(MockRegistry.frame(id, new byte[] {14}), UTF_8), Map.of());
      List<Paid> handled = new CopyOnWriteArrayList<>();
      Worker worker =
          harness.worker().handle("shop.Paid", Paid.class, (paid, job) -> handled.add(paid));
      try (RunningWorker running = worker.start()) {
        Waits.forThat("it has asked again").until(() -> registry.requests.get() > 1);
        Waits.forThat("the earlier job has ended").until(() -> harness.outcomes.size() == 1);
        registry.become(MockRegistry.State.UP);
        Waits.forThat("both have ended").until(() -> harness.outcomes.size() == 2);
      }
      assertThat(handled).containsExactly(new Paid(6), new Paid(7));
      assertThat(harness.endings()).containsExactly("success", "success");
    }
  }

  @Test
  void aTombstoneGoesToItsOwnHandlerWithItsDecodedKey() {
    try (MockRegistry registry = new MockRegistry()) {
      byte[] key =
          MockRegistry.frame(registry.register("orders-key", "AVRO", "\"long\""), new byte[] {14});
      InMemoryWorker harness = new InMemoryWorker().set("schema_registry", registry.url());
      harness.addTombstone(key, Map.of()).addTombstone(key, Map.of("type", "shop.Paid"));
      List<Object> handled = new CopyOnWriteArrayList<>();
      harness.run(
          harness
              .worker()
              .handle("shop.Paid", JsonNode.class, (paid, job) -> handled.add(paid))
              .handle(Tombstone.TYPE, Tombstone.class, (gone, job) -> handled.add(gone)));

      assertThat(handled).hasSize(2).containsOnly(new Tombstone("7", "AAAAAAEO"));
    }
  }

  @Test
  void aHandlerOfEveryTypeNeverTakesATombstoneForData() {
    record Change(Optional<String> note) {}
    byte[] key = {'7'};
    assertThat(
            new InMemoryWorker()
                .addTombstone(key, Map.of())
                .run((json, job) -> assertThat(json.isNull()).isTrue())
                .endings())
        .containsExactly("success");
    assertThat(
            new InMemoryWorker()
                .addTombstone(key, Map.of())
                .run(Change.class, (change, job) -> {})
                .endings())
        .containsExactly("MalformedPayload");
  }

  private static <T> List<Object> bound(String format, String body, Class<T> type) {
    List<Object> results = new CopyOnWriteArrayList<>();
    InMemoryWorker harness = new InMemoryWorker().set("format", format).add(body, Map.of());
    harness.run(type, (payload, job) -> results.add(payload));
    return results.isEmpty() ? List.copyOf(harness.endings()) : results;
  }
}
