package dev.turnout.worker.database;

import static dev.turnout.worker.Charges.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.connections.Database;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import dev.turnout.worker.Charges;
import dev.turnout.worker.Handler;
import dev.turnout.worker.InMemoryWorker;
import dev.turnout.worker.RunningWorker;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShadowTest {
  private static final String INSERT = "INSERT INTO charges VALUES ('a', 'shadow')";
  private final InMemoryWorker harness = new InMemoryWorker().shadow();

  record Invoice(long orderId, BigDecimal total, Instant issuedAt) {}

  @Test
  void reportsRowsAndEffectsThatTheSameHandlerPerformsLive() throws IOException {
    List<String> performed = new CopyOnWriteArrayList<>();
    Handler<JsonNode> handler =
        (payload, job) -> {
          String charge = job.effect("charge", Map.of("cents", 1050), () -> "ch_1", "stand-in");
          job.insert("charges", Map.of("id", "a", "note", charge));
          job.report("invoices", new Invoice(7, new BigDecimal("10.50"), Instant.EPOCH));
          job.effect("email", Map.of("to", "ann@example.com"), () -> performed.add("email"));
        };
    TestDatabase database = Charges.in(Kind.SQLITE, harness);
    harness.add(job("a")).run(handler);
    assertThat(performed).isEmpty();
    assertThat(Charges.ids(database)).isEmpty();
    assertThat(database.column("SELECT name FROM sqlite_master")).containsExactly("charges");
    assertThat(harness.lines().get(0).toString().replace('"', '\''))
        .contains(
            "'effects':[{'cents':1050,'type':'charge'},{'to':'ann@example.com','type':'email'}]",
            "'rows':{'charges':[{'id':'a','note':'stand-in'}],"
                + "'invoices':[{'order_id':7,'total':10.50,'issued_at':'1970-01-01T00:00:00Z'}]}");

    new InMemoryWorker().set("database", database.url()).add(job("a")).run(handler);
    assertThat(performed).containsExactly("email");
    assertThat(database.column("SELECT note FROM charges")).containsExactly("ch_1");
  }

  @ParameterizedTest
  @EnumSource
  void noWayOfCommittingWritesAnything(Kind kind) {
    TestDatabase database = Charges.in(kind, harness);
    new InMemoryWorker().set("database", database.url()).add(job("live")).run((payload, job) -> {});
    List<Handler<JsonNode>> ways =
        new ArrayList<>(
            List.of(
                (payload, job) -> job.connection().commit(),
                (payload, job) -> job.connection().setAutoCommit(true),
                (payload, job) -> job.connection().close(),
                (payload, job) -> job.connection().unwrap(Connection.class).commit(),
                (payload, job) -> job.connection().getMetaData().getConnection().commit(),
                (payload, job) ->
                    job.connection()
                        .createStatement()
                        .executeQuery("SELECT 1")
                        .getStatement()
                        .getConnection()
                        .commit(),
                (payload, job) -> job.connection().prepareStatement("/* done */ commit").execute(),
                (payload, job) ->
                    job.connection()
                        .setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED)));
    List<String> statements =
        new ArrayList<>(
            List.of(
                "COMMIT",
                "END",
                "SELECT 'it''s'; COMMIT",
                "ROLLBACK; " + INSERT,
                "BEGIN",
                "DELETE FROM processed_messages",
                "CREATE TABLE other (id INT)",
                "TRUNCATE processed_messages",
                "SET autocommit = 1",
                "/*!COMMIT*/",
                "CALL commits()",
                "DO $$ BEGIN COMMIT; END $$",
                "EXECUTE IMMEDIATE 'COMMIT'"));
    statements.forEach(sql -> ways.add((payload, job) -> Charges.execute(job, sql)));
    if (kind != Kind.SQLITE) {
      database.execute(
          kind == Kind.MARIADB
              ? "CREATE PROCEDURE commits() COMMIT"
              : "CREATE PROCEDURE commits() LANGUAGE plpgsql AS 'BEGIN COMMIT; END'");
    }
    IntStream.range(0, ways.size()).forEach(way -> harness.add("{'id':" + way + "}"));
    AtomicInteger wrote = new AtomicInteger();
    harness
        .set("concurrency", 1)
        .run(
            (payload, job) -> {
              Charges.execute(job, INSERT);
              wrote.incrementAndGet();
              ways.get(payload.get("id").asInt()).handle(payload, job);
            });
    assertThat(wrote).hasValue(ways.size());
    assertThat(Charges.ids(database)).isEmpty();
    assertThat(database.column("SELECT message_id FROM processed_messages"))
        .containsExactly("live");
    assertThat(harness.buried).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 'a; COMMIT'",
        "SELECT 1 -- ; COMMIT",
        "ROLLBACK TO SAVEPOINT a",
        "SELECT CASE WHEN a THEN 1 END",
        "CREATE TEMPORARY TABLE t (id INT)",
        "UPDATE t SET start = 1, \"commit\" = 2"
      })
  void ordinaryStatementsPass(String sql) {
    assertThat(Database.Dialect.values())
        .noneMatch(dialect -> TransactionStatements.endsTransaction(sql, dialect));
  }

  @Test
  void runsAJobThatLegacyHasAlreadyMarkedAsProcessed() {
    TestDatabase database = Charges.in(Kind.SQLITE, harness);
    new InMemoryWorker().set("database", database.url()).add(job("a")).run(Charges::charge);
    assertThat(harness.add(job("a")).run(Charges::charge).endings()).containsExactly("success");
  }

  @Test
  void aLiveWorkerDoesNotStartOnAQueueThatIsMarkedAsAShadows() {
    InMemoryWorker live = new InMemoryWorker();
    live.shadowMark = "the key orders:turnout:shadow";
    try (RunningWorker worker =
        live.worker().handle("*", JsonNode.class, Charges::charge).start()) {
      Waits.forThat("it has stopped").until(worker::hasStopped);
      assertThatThrownBy(worker::await).hasMessageContaining(live.shadowMark);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aSlowShadowLosesItsLocksWhileItsHandlerStillRuns(Kind kind) {
    TestDatabase database = Charges.in(kind, harness);
    database.execute("INSERT INTO charges VALUES ('hot', 'first')");

    harness
        .add(job("a"))
        .run(
            (payload, job) -> {
              job.connection().createStatement().execute("UPDATE charges SET note = 'shadow'");
              // A live job, which this handler waits for. It ends only once the lock is gone.
              CompletableFuture.runAsync(() -> database.execute("UPDATE charges SET note = 'live'"))
                  .orTimeout(20, TimeUnit.SECONDS)
                  .join();
            });

    assertThat(harness.endings()).isNotEmpty().containsOnly("LockTimeout");
    assertThat(database.column("SELECT note FROM charges")).containsExactly("live");
  }

  @Test
  void timeThatAColdJvmSpendsLoadingClassesFailsNoAttempt() {
    Charges.in(Kind.POSTGRESQL, harness);
    AtomicInteger runs = new AtomicInteger();

    harness
        .add(job("a"))
        .run(
            (payload, job) -> {
              Charges.execute(job, INSERT);
              if (runs.incrementAndGet() <= 2) {
                for (int i = 0; i < 25; i++) {
                  Proxy.newProxyInstance(
                      new ClassLoader() {}, new Class<?>[0], (proxy, method, arguments) -> null);
                }
                // Until the worker ends the attempt.
                new CountDownLatch(1).await();
              }
            });

    assertThat(harness.endings()).containsExactly("success");
    assertThat(runs).hasValueGreaterThan(2);
  }

  @Test
  void aConnectionThatWasKeptIsUselessAfterItsJob() {
    Charges.in(Kind.SQLITE, harness);
    List<Connection> kept = new CopyOnWriteArrayList<>();
    harness
        .set("concurrency", 1)
        .add(job("a"))
        .add(job("b"))
        .run(
            (payload, job) -> {
              kept.add(job.connection());
              kept.get(0).createStatement().execute(INSERT);
            });
    assertThat(harness.endings()).containsExactly("success", "java.sql.SQLException");
  }
}
