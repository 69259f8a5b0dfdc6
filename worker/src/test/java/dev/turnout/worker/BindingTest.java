package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.database.AnyPayload;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BindingTest {
  enum Tier {
    GOLD
  }

  record Model(long id) {}

  record Sync(Model order) {}

  record Cancel(String orderId) {}

  record Ship(long orderId) {}

  record Ranked(Tier orderId) {}

  record Line(String sku, int qty) {}

  record Data(List<Line> lines, long orderId, Optional<String> coupon) {}

  record Import(Data data) {}

  record Annotate(List<JsonNode> note) {}

  private static FrameworkApp laravel;
  private static TestDatabase database;

  @BeforeAll
  static void setUpLaravel() {
    database = TestDatabase.Kind.SQLITE.create();
    laravel = FrameworkApp.laravel(database);
  }

  private static <T> List<Object> dispatch(String sample, Class<T> type) {
    laravel.run("demo:sample", sample);
    InMemoryWorker harness = new InMemoryWorker().set("format", "laravel");
    harness.add(database.column("SELECT payload FROM jobs ORDER BY id DESC").get(0), Map.of());
    List<Object> results = new CopyOnWriteArrayList<>();
    harness
        .run(type, (payload, job) -> results.add(payload))
        .buried
        .forEach(marks -> results.add(marks.reason()));
    return results;
  }

  @Test
  void bindsWhatLaravelDispatches() {
    assertThat(dispatch("big-int", Ship.class)).containsExactly(new Ship(9007199254740993L));
    assertThat(dispatch("public-string", Ship.class)).containsExactly(new Ship(1001));
    assertThat(dispatch("string-job", Ship.class)).containsExactly(new Ship(1016));
    assertThat(dispatch("private", Cancel.class)).containsExactly(new Cancel("ORD-1003"));
    assertThat(dispatch("model", Sync.class)).containsExactly(new Sync(new Model(501)));
    assertThat(dispatch("enum", Ranked.class)).containsExactly(new Ranked(Tier.GOLD));
    assertThat(dispatch("array", Import.class))
        .containsExactly(new Import(new Data(List.of(new Line("A-1", 2)), 1009, Optional.empty())));
    assertThat(dispatch("mixed-values", Annotate.class).toString())
        .contains("\"Gold\", 1.5E+25, {}, {}, \"2024-03-01T00:00:00Z\", [true,null]");
  }

  @Test
  void saysWhyItCannotBindAndRepeatsNoValue() {
    assertThat(dispatch("private", Ship.class).toString())
        .contains("Ship.orderId does not fit")
        .doesNotContain("ORD");
    assertThat(dispatch("model", Ship.class).toString()).contains("Ship.orderId is missing");
    assertThat(dispatch("encrypted", Ship.class).toString()).contains("it is encrypted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'sku':'A'}",
        "{'sku':'A','qty':null}",
        "{'sku':'A','qty':1.5}",
        "{'sku':'A','qty':''}",
        "{'sku':'A','qty':3000000000}",
        "{'sku':['A'],'qty':1}",
        "{'sku':'A','qty':1} {",
        "[]",
        "null"
      })
  void neverGuesses(String json) {
    assertThat(new InMemoryWorker().add(json).run(Line.class, (line, job) -> {}).endings())
        .containsExactly("MalformedPayload");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1e214742147483678367", "{\"x\":1e21474836470000000,\"at\":\"1e9\"}"})
  void aNumberOutOfRangeIsMalformedAndNotRetried(String json) {
    record Priced(BigDecimal x) {}
    for (Class<?> type : List.of(Priced.class, JsonNode.class)) {
      InMemoryWorker harness = new InMemoryWorker().set("attempts", 3).add(json);
      assertThat(harness.run(type, (payload, job) -> {}).endings())
          .containsExactly("MalformedPayload");
    }
    assertThatThrownBy(() -> PayloadBinder.canonical(json.getBytes(UTF_8)))
        .isInstanceOf(JobRefusal.class);
    AnyPayload.fuzzerTestOneInput(json.getBytes(UTF_8));
  }

  @Test
  void readsTimesAsProducersWriteThemAndRefusesThoseThatWouldBeGuesses() {
    record Paid(Optional<Instant> at, Optional<LocalDateTime> local) {}
    List<Object> bound = new CopyOnWriteArrayList<>();
    InMemoryWorker harness = new InMemoryWorker().set("concurrency", 1);
    Stream.of(
            "'at':1700000000",
            "'at':'2023-11-14 23:13:20+01:00'",
            "'local':'2023-11-14 22:13:20'",
            "'at':1700000000000",
            "'at':'2023-11-14 22:13:20'")
        .forEach(field -> harness.add("{" + field + "}"));

    harness.run(
        Paid.class,
        (paid, job) -> bound.add(paid.at().isPresent() ? paid.at().get() : paid.local().get()));

    assertThat(bound.toString())
        .isEqualTo("[2023-11-14T22:13:20Z, 2023-11-14T22:13:20Z, 2023-11-14T22:13:20]");
    assertThat(harness.buried)
        .hasSize(2)
        .allMatch(marks -> marks.reason().contains("Paid.at does not fit"));
  }

  @Test
  void readsAFileWithAByteOrderMarkAndPhpsEmptyMap() {
    record Priced(BigDecimal total, Map<String, String> tags) {}
    List<Priced> bound = new CopyOnWriteArrayList<>();
    new InMemoryWorker()
        .add("\uFEFF{'total':10.50,'tags':[]}\r\n")
        .run(Priced.class, (priced, job) -> bound.add(priced));
    assertThat(bound).containsExactly(new Priced(new BigDecimal("10.50"), Map.of()));
  }
}
