package dev.turnout.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Job;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.BlocksTest;
import dev.turnout.store.tables.CopyTable;
import dev.turnout.store.tables.CursorTable;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.HeartbeatTable;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.MessageCount;
import dev.turnout.store.tables.MirroredMessage;
import dev.turnout.store.tables.NoteTable;
import dev.turnout.store.tables.ParkedTable;
import dev.turnout.store.tables.SideReading;
import dev.turnout.store.tables.StoredMessage;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"SQLITE", "POSTGRESQL"})
class StoreTest {
  private static final Job JOB = new Job("order.paid", "m-1", 1, "7\0", null);
  private static final Instant NOW = Instant.ofEpochMilli(System.currentTimeMillis());

  @TempDir Path folder;

  @Parameter TestDatabase.Kind kind;
  private Database database;

  @BeforeEach
  void name() {
    String url = kind == TestDatabase.Kind.SQLITE ? "sqlite:state/turnout.db" : kind.create().url();
    database = Database.of(Url.parse(url), folder);
  }

  @Test
  void givesEachLeaseToOneRouterUntilItEnds() {
    try (Store store = new Store(database)) {
      HeartbeatTable beats = store.heartbeats();
      assertThat(beats.beat(List.of(beat("a", 10)), Duration.ofHours(1), () -> true))
          .containsExactly("orders");
      assertThat(beats.beat(List.of(beat("b", 10)), Duration.ofHours(1), () -> true)).isEmpty();
      assertThat(beats.beat(List.of(beat("a", 20)), Duration.ofMillis(200), () -> true))
          .isNotEmpty();
      await().until(() -> !beats.beat(List.of(beat("b", 10)), Duration.ZERO, () -> true).isEmpty());
      assertThat(beats.beat(List.of(beat("a", 20)), Duration.ofHours(1), () -> false)).isEmpty();
      assertThat(beats.beat(List.of(beat("b", 10)), Duration.ofHours(1), () -> false)).isNotEmpty();
      assertThat(beats.beat(List.of(beat("a", 20)), Duration.ofHours(1), () -> true)).isEmpty();

      assertThat(beats.within(Duration.ofHours(1)))
          .extracting(HeartbeatTable.StoredHeartbeat::beat)
          .containsExactlyInAnyOrder(beat("a", 20), beat("b", 10));
    }
  }

  @Test
  void losesNoEditOfANoteWhenManyEditAtOnce() {
    try (Store one = new Store(database, Duration.ofMinutes(1));
        Store other = new Store(database, Duration.ofMinutes(1))) {
      Function<Optional<String>, NoteTable.Edit> longer =
          note -> new NoteTable.Edit(note.orElse("") + "x", List.of());
      IntStream.range(0, 40)
          .parallel()
          .forEach(i -> (i % 2 == 0 ? one : other).notes().edit("orders", "state", longer));
      assertThat(one.notes().all("state")).containsExactly(Map.entry("orders", "x".repeat(40)));
    }
  }

  @Test
  void keepsValuesOutOfTheTextOfAFailure() throws SQLException {
    List<SideReading> readings =
        List.of(SideReading.failed(Side.LEGACY, SideReading.Subject.QUEUE, NOW, "private"));
    try (Store store = new Store(database)) {
      store.readings().add("orders", readings);
      try (Connection other = database.connect(Duration.ofMinutes(1));
          Statement statement = other.createStatement()) {
        statement.execute("CREATE UNIQUE INDEX only_one ON readings (route)");
      }
      assertThatThrownBy(() -> store.readings().add("orders", readings))
          .hasMessageContaining("cannot be written")
          .hasMessageNotContaining("private");
    }
  }

  @Test
  void pagesThroughReadingsThatMayBeUnknown() {
    List<SideReading> readings =
        List.of(
            new SideReading(
                Side.LEGACY, SideReading.Subject.QUEUE, NOW, 5L, Duration.ofSeconds(1), null, null),
            SideReading.failed(
                Side.LEGACY, SideReading.Subject.QUEUE, NOW.plusSeconds(1), "no answer"));
    try (Store store = new Store(database)) {
      store.readings().add("orders", readings);
      assertThat(store.readings().since("orders", Side.LEGACY, SideReading.Subject.QUEUE, NOW))
          .containsExactlyElementsOf(readings);
    }
  }

  private static Heartbeat beat(String router, int share) {
    BigDecimal percent = BigDecimal.valueOf(share);
    return new Heartbeat(
        router,
        "orders",
        percent,
        percent,
        BigDecimal.ZERO,
        "consuming",
        null,
        Map.of(Side.LEGACY, "open"),
        NOW);
  }

  @Test
  void keepsAParkedMessageExactlyAndPastRetention() {
    byte[] body = {0, -1, 10};
    try (Store store = new Store(database)) {
      store
          .parked()
          .add("orders", Side.LEGACY, "too large", new PlainMessage(body, Map.of(), Map.of()), JOB);
      store.expire(NOW.plusSeconds(999), NOW.plusSeconds(999));
    }
    try (Store store = new Store(database)) {
      ParkedTable.Item item = store.parked().after("orders", 0).orElseThrow();
      assertThat(item.message().body()).isEqualTo(body);
      assertThat(item.reason()).isEqualTo("too large");
      assertThat(store.parked().count("orders")).isEqualTo(1);
    }
  }

  @Test
  void failsInTimeWhileLockedAndRecoversByItself() throws SQLException {
    HistoryEntry change =
        new HistoryEntry(
            NOW, "orders", new BigDecimal("0.25"), BigDecimal.ZERO, "reload", "up", true);
    try (Store patient = new Store(database, Duration.ofMinutes(1));
        Store store = new Store(database, Duration.ofSeconds(1))) {
      patient.history().add(change);
      try (Connection other = database.connect(Duration.ofSeconds(5));
          Statement lock = other.createStatement()) {
        lock.execute(
            kind == TestDatabase.Kind.SQLITE
                ? "BEGIN IMMEDIATE"
                : "BEGIN; LOCK history IN EXCLUSIVE MODE");
        assertThatThrownBy(() -> store.history().add(change))
            .isInstanceOf(StoreException.class)
            .hasMessageMatching(".*cannot be written.*(locked|timeout).*");
        assertThat(patient.history().last("orders", 5)).containsExactly(change);
      }
      // On a busy machine, a second is not always enough.
      await()
          .ignoreException(StoreException.class)
          .untilAsserted(() -> store.history().add(change));
      assertThat(patient.history().between("orders", NOW, NOW)).hasSizeGreaterThan(1);
    }
  }

  @Test
  void refusesAStoreFromANewerVersion() throws SQLException {
    try (Store store = new Store(database)) {
      store.parked().count("orders");
    }
    try (Connection other = database.connect(Duration.ofSeconds(5));
        Statement statement = other.createStatement()) {
      statement.execute("INSERT INTO turnout_schema VALUES (99)");
    }
    try (Store store = new Store(database)) {
      assertThatThrownBy(() -> store.parked().count("orders"))
          .hasMessageContaining("newer Turnout")
          .isInstanceOf(StoreException.class);
    }
  }

  /** The released script, and rows as that release wrote them. */
  @Test
  void opensAStoreOfTheFirstSchema() throws IOException, SQLException {
    StoreEngine engine = StoreEngine.of(database);
    try (Connection old = engine.connect(database, Duration.ofMinutes(1));
        Statement statement = old.createStatement();
        InputStream script = Schema.class.getResourceAsStream("migrations/1-evidence.sql")) {
      String tables =
          new String(script.readAllBytes(), UTF_8)
              .replace("${id}", engine.idType)
              .replace("${bytes}", engine.bytesType);
      for (String table : tables.strip().split(";")) {
        statement.execute(table);
      }
      statement.execute("CREATE TABLE turnout_schema (version BIGINT PRIMARY KEY)");
      statement.execute("INSERT INTO turnout_schema VALUES (1)");
      statement.execute(
          "INSERT INTO heartbeats VALUES ('orders', 'a', '10', '10', '0', 'consuming', NULL, 'LEGACY=open', %1$d, %1$d, %1$d)"
              .formatted(NOW.toEpochMilli()));
      new StoreStatements(old, engine, Clock.systemUTC())
          .update(
              "INSERT INTO blocks (route, first_at, last_at, written_at, size_bytes, data) VALUES ('orders', ?, ?, ?, 1, ?)",
              NOW,
              NOW,
              NOW,
              BlocksTest.firstFormat());
    }
    try (Store store = new Store(database)) {
      assertThat(store.heartbeats().within(Duration.ofHours(1)))
          .extracting(HeartbeatTable.StoredHeartbeat::beat)
          .containsExactly(beat("a", 10));
      assertThat(store.heartbeats().ledgerStoredUntil("orders")).isEmpty();
      EvidenceTable.Page page = store.evidence().select("orders", NOW, NOW, 0).pages().get(0);
      assertThat(store.evidence().read(page).get(0).names()).contains("order.paid");
      assertThat(store.now()).isCloseTo(Instant.now(), within(Duration.ofMinutes(1)));
    }
  }

  @Test
  void takesTheTimeOfTheMachineThatTheDatabaseIsOn() {
    Duration wrongBy = Duration.ofMinutes(10);
    try (Store store = onMachine(Clock.offset(Clock.systemUTC(), wrongBy))) {
      Instant wrong = Instant.now().plus(wrongBy);
      assertThat(store.clock().instant()).isCloseTo(wrong, within(Duration.ofMinutes(1)));
      Instant expected = kind == TestDatabase.Kind.SQLITE ? wrong : Instant.now();
      assertThat(store.now()).isCloseTo(expected, within(Duration.ofMinutes(1)));
    }
  }

  @Test
  void goesOnFromItsMarkUnlessThatIsOverADayAhead() throws SQLException {
    Instant ahead = Instant.now().plus(Duration.ofHours(1));
    mark(ahead);
    Instant written;
    try (Store store = new Store(database)) {
      store
          .evidence()
          .append("orders", blocks(), List.of(new MessageCount(Side.LEGACY, "bucket", false, 1)));
      EvidenceTable.Page page = store.evidence().select("orders", NOW, NOW, 0).pages().get(0);
      written = Instant.ofEpochMilli(store.evidence().read(page).get(0).writtenAt());
      assertThat(written).isAfter(ahead);
    }
    try (Store restarted = new Store(database)) {
      assertThat(restarted.now()).isBetween(written, written.plusSeconds(60));
    }
    mark(ahead.plus(Duration.ofDays(1)));
    try (Store store = new Store(database)) {
      assertThat(store.now()).isCloseTo(Instant.now(), within(Duration.ofMinutes(1)));
    }
  }

  @Test
  void knowsTheSlowestLedgerOfTheRoutersThatMayBeRouting() {
    try (Store store = new Store(database)) {
      HeartbeatTable beats = store.heartbeats();
      Instant earlier = NOW.minusSeconds(30);
      assertThat(beats.ledgerStoredUntil("orders")).isEmpty();
      beats.beat(List.of(beat("a", 10)), Map.of("orders", NOW), Duration.ZERO, () -> true);
      beats.beat(List.of(beat("b", 10)), Map.of("orders", earlier), Duration.ZERO, () -> true);
      assertThat(beats.ledgerStoredUntil("orders")).contains(earlier);
      assertThat(beats.ledgerStoredUntil("other")).isEmpty();

      beats.beat(List.of(beat("b", 10)), Duration.ZERO, () -> false);
      assertThat(beats.ledgerStoredUntil("orders")).contains(NOW);
    }
  }

  @Test
  void waitsForASilentRouterOnlyIfTheStoreWasSilentToo() throws SQLException {
    Instant lastHeard = Instant.ofEpochMilli(System.currentTimeMillis()).minusSeconds(300);
    try (Store then = new Store(database, Duration.ofMinutes(1), Clock.fixed(lastHeard, UTC))) {
      then.heartbeats()
          .beat(List.of(beat("a", 10)), Map.of("orders", lastHeard), Duration.ZERO, () -> true);
    }
    mark(lastHeard.plusSeconds(120));
    try (Store store = new Store(database)) {
      assertThat(store.heartbeats().ledgerStoredUntil("orders")).isEmpty();
    }
    mark(lastHeard);
    try (Store store = new Store(database)) {
      assertThat(store.heartbeats().ledgerStoredUntil("orders")).contains(lastHeard);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> store.heartbeats().ledgerStoredUntil("orders").isEmpty());
    }
  }

  private Store onMachine(Clock machine) {
    return new Store(
        database, Duration.ofMinutes(1), new ClockTable(StoreEngine.of(database), machine));
  }

  private void mark(Instant at) throws SQLException {
    try (Store store = new Store(database)) {
      store.parked().count("orders");
    }
    try (Connection other = database.connect(Duration.ofMinutes(1));
        Statement statement = other.createStatement()) {
      statement.execute("UPDATE clock SET mark_at = " + at.toEpochMilli());
    }
  }

  @Test
  void manyOpenersMayRaceToCreateIt() throws Exception {
    Callable<Long> opener =
        () -> {
          try (Store store = new Store(database, Duration.ofSeconds(60))) {
            store
                .evidence()
                .append(
                    "orders",
                    List.of(),
                    List.of(new MessageCount(Side.LEGACY, "bucket", false, 2)));
            return store.counts().of("orders").routed(Side.LEGACY);
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(6);
    long most = 0;
    for (Future<Long> total : threads.invokeAll(Collections.nCopies(6, opener))) {
      most = Math.max(most, total.get());
    }
    threads.shutdown();
    assertThat(most).isEqualTo(12);
  }

  @Test
  void storesNothingForAReaderThatWasOvertaken() {
    try (Store store = new Store(database)) {
      assertThat(store.evidence().append("orders", blocks(), new CursorTable.Move("f", null, "1")))
          .isTrue();
      assertThat(store.evidence().append("orders", blocks(), new CursorTable.Move("f", null, "1")))
          .isFalse();
      assertThat(store.evidence().append("orders", blocks(), new CursorTable.Move("f", "0", "2")))
          .isFalse();
      assertThat(store.evidence().select("orders", NOW, NOW, 0).pages().get(0).ids()).hasSize(1);
    }
  }

  @Test
  void countsARepeatedAppendOnce() {
    try (Store store = new Store(database)) {
      List<MessageCount> one = List.of(new MessageCount(Side.LEGACY, "bucket", false, 1));
      store.evidence().appendAgain("orders", blocks(), one);
      store.evidence().appendAgain("orders", blocks(), one);
      assertThat(store.evidence().select("orders", NOW, NOW, 0).pages().get(0).ids()).hasSize(1);
      assertThat(store.counts().of("orders").routed(Side.LEGACY)).isEqualTo(1);
    }
  }

  @Test
  void expiresEvidenceAndCopiesButNotTotals() {
    try (Store store = new Store(database)) {
      store
          .evidence()
          .append("orders", blocks(), List.of(new MessageCount(Side.LEGACY, "bucket", false, 1)));
      store.copies().addInert("orders", List.of(copy(NOW.minusSeconds(100)), copy(NOW)));
      store.expire(NOW.minusSeconds(50), NOW.minusSeconds(50));
      assertThat(store.copies().count(everything())).isEqualTo(1);
      assertThat(store.evidence().select("orders", NOW, NOW, 0).pages()).hasSize(1);
      store.expire(NOW.plusSeconds(999), NOW);
      assertThat(store.evidence().select("orders", NOW, NOW, 0).pages()).isEmpty();
      assertThat(store.counts().of("orders").routed(Side.LEGACY)).isEqualTo(1);
    }
  }

  @Test
  void trimsTheOldestQueuedCopiesAndNoInertOne() {
    try (Store store = new Store(database)) {
      store.copies().addInert("orders", List.of(copy(NOW)));
      store.copies().addQueued("orders", Collections.nCopies(10, copy(NOW)));
      store.copies().trimQueued(3 * 130);
      assertThat(store.copies().after(everything(), 0))
          .extracting(StoredMessage::id)
          .containsExactly(1L, 9L, 10L, 11L);
    }
  }

  private static CopyTable.Filter everything() {
    return new CopyTable.Filter("orders", Instant.EPOCH, NOW, Set.of(), Set.of());
  }

  private static MirroredMessage copy(Instant at) {
    return new MirroredMessage(PlainMessage.of("{}"), JOB, at);
  }

  private static List<Block> blocks() {
    BlockWriter writer = new BlockWriter();
    writer.message(
        BlockEntry.Kind.ROUTED,
        NOW.toEpochMilli(),
        new RoutedMessage(JOB, Side.LEGACY, Reason.BUCKET, null, null));
    return writer.drain();
  }
}
