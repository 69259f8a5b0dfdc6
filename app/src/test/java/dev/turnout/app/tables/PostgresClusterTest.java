package dev.turnout.app.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.app.worker.WorkerTestBed;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowComparer;
import dev.turnout.rows.RowEvidence;
import dev.turnout.rows.RowProgress;
import dev.turnout.rows.RowResult;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.NoteTable;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.PgBouncer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.Outcome;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every use of PostgreSQL, through PgBouncer in transaction mode and past a standby. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PostgresClusterTest {
  private static final PostgresServer PRIMARY = new PostgresServer(false);
  private static final PostgresServer STANDBY = PRIMARY.standby();
  private static final PgBouncer POOLER = new PgBouncer(PRIMARY);

  /** Enough for the driver to prepare a statement on the server, if it may. */
  private static final int REPEATS = 12;

  enum Way {
    POOLED,
    STANDBY_FIRST
  }

  private final TestDatabase database = PRIMARY.newDatabase();

  @AfterAll
  static void stop() {
    POOLER.close();
    STANDBY.close();
    PRIMARY.close();
  }

  @ParameterizedTest
  @EnumSource
  void theStoreIsCreatedWrittenAndRead(Way way) {
    try (Store store = store(url(way), Waits.LIMIT)) {
      for (int i = 1; i <= REPEATS; i++) {
        addMark(store);
        assertThat(store.notes().all("marks")).containsEntry("orders", "x".repeat(i));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"notes, false", "notes, true", "clock, true", "turnout_schema, false"})
  void theServerEndsAPooledStoresStatementThatWaitsTooLong(String table, boolean writes)
      throws SQLException {
    try (Store store = store(url(Way.POOLED), Waits.LIMIT)) {
      addMark(store);
    }
    try (Connection other = database.connect();
        Store store = store(url(Way.POOLED), Duration.ofMillis(300))) {
      other.setAutoCommit(false);
      TestDatabase.query(other, "LOCK " + table + (writes ? " IN EXCLUSIVE MODE" : ""));
      Runnable use = writes ? () -> addMark(store) : () -> store.notes().all("marks");
      // On a busy machine another of the limits can come first.
      Waits.forThat("the statement's limit ends it")
          .untilAsserted(
              () -> assertThatThrownBy(use::run).hasMessageContaining("statement timeout"));
    }
  }

  @Test
  void aPooledStoreThatFreezesInATransactionLosesItsLocks() {
    try (Store patient = store(url(Way.POOLED), Waits.LIMIT);
        Store frozen = store(url(Way.POOLED), Duration.ofSeconds(1))) {
      addMark(patient);
      Function<Optional<String>, NoteTable.Edit> outwaitsAnother =
          note -> {
            addMark(patient);
            return new NoteTable.Edit("late", List.of());
          };
      Waits.forThat("another router writes meanwhile")
          .untilAsserted(
              () -> {
                assertThatThrownBy(() -> frozen.notes().edit("orders", "marks", outwaitsAnother))
                    .isInstanceOf(StoreException.class);
                assertThat(patient.notes().all("marks")).containsEntry("orders", "xx");
              });
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWorkerTakesFromAJobsTableAndWritesToItsDatabase(Way way) {
    database.execute("CREATE TABLE charges (id TEXT)");
    try (WorkerTestBed stage = new WorkerTestBed(new TableFixture(database))) {
      stage.set("broker", url(way)).set("database", url(way)).set("concurrency", 1);
      stage.publish(0, REPEATS, number -> number);
      stage.start((order, job) -> job.insert("charges", Map.of("id", order.id())));
      Waits.forThat("each job was tried").until(() -> stage.outcomes.size() >= REPEATS);
      assertThat(stage.outcomes).extracting(Outcome::result).containsOnly(Outcome.Result.SUCCESS);
      stage.finish();
    }
    assertThat(database.column("SELECT id FROM charges")).hasSize(REPEATS);
  }

  @ParameterizedTest
  @EnumSource
  void rowsAreReadFromThePrimary(Way way) {
    assertThat(readsRowsFromAStandby(url(way))).isFalse();
  }

  @Test
  void aStandbyThatIsNamedAloneServesRowsButNeverTheStore() {
    try (Store store = store(database.url(), Waits.LIMIT)) {
      addMark(store);
    }
    String url = STANDBY.database(database.name()).url();
    awaitStandby();
    assertThat(readsRowsFromAStandby(url)).isTrue();
    try (Store store = store(url, Waits.LIMIT)) {
      assertThatThrownBy(() -> store.notes().all("marks")).hasMessageContaining("primary");
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void theStoreFollowsAFailover() {
    try (Store store = store(url(Way.STANDBY_FIRST), Waits.LIMIT)) {
      addMark(store);
      awaitStandby();
      PRIMARY.stop();
      STANDBY.promote();
      Waits.forThat("the new primary is written")
          .ignoreException(StoreException.class)
          .untilAsserted(() -> addMark(store));
      assertThat(store.notes().all("marks")).containsEntry("orders", "xx");
    }
  }

  private String url(Way way) {
    if (way == Way.POOLED) {
      return POOLER.database(database.name()).url();
    }
    // The driver would pass over a standby that lacks the database.
    awaitStandby();
    return database.url().replace("@", "@127.0.0.1:" + STANDBY.port() + ",");
  }

  private void awaitStandby() {
    String written = database.column("SELECT pg_current_wal_flush_lsn()").get(0);
    Waits.forThat("the standby has caught up")
        .until(
            () ->
                STANDBY
                    .database("postgres")
                    .column("SELECT pg_last_wal_replay_lsn() >= ?", written),
            List.of("t")::equals);
  }

  private static Store store(String url, Duration timeout) {
    return new Store(Database.of(Url.parse(url), Path.of(".")), timeout);
  }

  private static void addMark(Store store) {
    store
        .notes()
        .edit("orders", "marks", note -> new NoteTable.Edit(note.orElse("") + "x", List.of()));
  }

  private static boolean readsRowsFromAStandby(String url) {
    String yaml =
        """
        routes:
          orders:
            broker: sqlite:jobs.db
            table: jobs
            source: orders
            legacy: orders.legacy
            key: id
            rows:
              charges:
                legacy: {database: "%1$s", query: "SELECT 1 AS id, pg_is_in_recovery() AS standby"}
                shadow: {database: "%1$s", query: "SELECT 1 AS id, true AS standby"}
                scope: all
                key: id
        """
            .formatted(url);
    Path file = Scratch.write(Scratch.folder("rows").resolve("turnout.yaml"), yaml);
    RowsConfig rows = ConfigFile.load(file).routes().get("orders").rows().get(0);
    RowResult result =
        new RowComparer(rows, new NoEvidence(), RowProgress.NONE).compare(Side.LEGACY);
    assertThat(result.compared()).isOne();
    return result.matched() == 1;
  }

  private static final class NoEvidence implements RowEvidence {
    @Override
    public void mirroredKeys(Consumer<String> each) {}

    @Override
    public void pendingKeys(Consumer<String> each) {}

    @Override
    public void liveKeys(Side side, Consumer<String> each) {}

    @Override
    public void inertRows(String table, Consumer<String> each) {}
  }
}
