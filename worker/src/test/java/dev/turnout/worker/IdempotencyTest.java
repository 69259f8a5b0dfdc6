package dev.turnout.worker;

import static dev.turnout.worker.Charges.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import dev.turnout.worker.database.JobIdentity;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class IdempotencyTest {
  private final InMemoryWorker harness = new InMemoryWorker();
  private TestDatabase database;

  @ParameterizedTest
  @EnumSource
  void aJobTakesEffectOnceHoweverItsCopiesOverlap(Kind kind) {
    use(kind);
    List<String> ids = List.of("a", "A", "a ", "é", "e", "x".repeat(300) + 1, "x".repeat(300) + 2);
    ids.forEach(id -> harness.add(job(id)).add(job(id)).add(job(id)));
    harness.run(Charges::charge);
    assertThat(Charges.ids(database)).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(harness.endings()).filteredOn("duplicate"::equals).hasSize(14);
  }

  @ParameterizedTest
  @EnumSource
  void anAttemptThatFailsOrTimesOutLeavesNothing(Kind kind) {
    use(kind);
    harness.set("timeout", "1s");
    chargeAndThen(
        9,
        (payload, job) -> {
          job.connection().commit();
          if (job.attempt() == 1) {
            throw new IOException();
          } else if (job.attempt() == 2) {
            Charges.execute(
                job,
                switch (kind) {
                  case POSTGRESQL -> "SELECT pg_sleep(500)";
                  case MARIADB -> "SELECT SLEEP(500)";
                  case SQLITE ->
                      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
                });
          }
        });
    assertThat(harness.endings()).contains("Timeout").endsWith("success");
    assertThat(Charges.ids(database)).containsExactly("a");
  }

  @Test
  void aSwallowedErrorThatUndidTheTransactionIsNoSuccess() {
    use(Kind.POSTGRESQL);
    chargeAndThen(
        2,
        (payload, job) -> {
          Savepoint before = job.connection().setSavepoint();
          assertThatThrownBy(() -> Charges.execute(job, "SELECT 1 / 0"))
              .isInstanceOf(SQLException.class);
          if (job.attempt() == 2) {
            job.connection().rollback(before);
          }
        });
    assertThat(harness.endings()).containsExactly("org.postgresql.util.PSQLException", "success");
    assertThat(Charges.ids(database)).containsExactly("a");
  }

  @Test
  void aHandlerThatAskedForARollbackNeverCommits() {
    use(Kind.SQLITE);
    chargeAndThen(
        2,
        (payload, job) -> {
          assertThatThrownBy(
                  job.attempt() == 1
                      ? job.connection()::rollback
                      : () -> Charges.execute(job, "rollback"))
              .isInstanceOf(SQLException.class);
        });
    assertThat(harness.endings()).containsExactly("java.sql.SQLException", "java.sql.SQLException");
    assertThat(Charges.ids(database)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "SQLITE, /* undo */ ROLLBACK",
    "SQLITE, '-- undo\nROLLBACK'",
    "POSTGRESQL, SELECT 1; /* undo */ ABORT",
    "POSTGRESQL, /* a /* b */ c */ ROLLBACK",
    "MARIADB, '# undo\nROLLBACK'",
    "MARIADB, /*!ROLLBACK*/"
  })
  void aRollbackBehindACommentNeverCommitsEither(Kind kind, String sql) {
    use(kind);
    chargeAndThen(
        1,
        (payload, job) ->
            assertThatThrownBy(() -> Charges.execute(job, sql)).isInstanceOf(SQLException.class));
    assertThat(Charges.ids(database)).isEmpty();
    assertThat(harness.endings()).containsExactly("java.sql.SQLException");
  }

  @ParameterizedTest
  @EnumSource
  void writesJsonValuesThatAShadowWouldReport(Kind kind) {
    use(kind);
    harness
        .add("{'id':'a','lines':[{'price':1.50}]}")
        .run(
            (payload, job) ->
                job.insert(
                    "charges", Map.of("id", payload.get("id"), "note", payload.get("lines"))));
    assertThat(database.query("SELECT id, note FROM charges"))
        .containsExactly(List.of("a", "[{\"price\":1.50}]"));
  }

  @ParameterizedTest
  @EnumSource
  void forgetsOnlyItsOwnOldJobs(Kind kind) {
    use(kind);
    php(List.of("new"));
    String insert = "INSERT INTO processed_messages (message_id, handler, processed_at) VALUES ";
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    database.execute(
        insert
            + "('recent', 'shop:paid', '%s 00:00:00'), ('other', 'shops:paid', '2020-01-01 00:00:00')"
                .formatted(today.minusDays(88))
            + IntStream.range(0, 1001)
                .mapToObj(
                    n -> ", ('é%s', 'shop:paid', '%s 00:00:00')".formatted(n, today.minusDays(92)))
                .collect(Collectors.joining()));

    try (RunningWorker worker =
        harness.worker().handle("*", JsonNode.class, Charges::charge).start()) {
      Waits.forThat("the old rows are gone")
          .untilAsserted(
              () ->
                  assertThat(database.column("SELECT message_id FROM processed_messages"))
                      .containsExactlyInAnyOrder("new", "recent", "other"));
    }
  }

  @Test
  void aMessageThatReachesSymfonyAndJavaTakesEffectOnce() {
    use(Kind.SQLITE);
    List<String> bodies = php("messenger.php", List.of("send", "java", "php", "row-1", "row-2"));
    harness.set("format", "symfony").add(bodies.get(0), Map.of()).run(Charges::charge);

    php("messenger.php", Stream.concat(Stream.of("handle"), bodies.stream()).toList());
    harness.add(bodies.get(1), Map.of()).run(Charges::charge);

    assertThat(harness.endings()).containsExactly("success", "duplicate");
    assertThat(Charges.ids(database)).containsExactlyInAnyOrder("java", "php", "row-1", "row-2");
    String id = List.copyOf(harness.outcomes).get(1).messageId();
    assertThat(database.column("SELECT note FROM charges WHERE id = 'php'"))
        .containsExactly(JobIdentity.of(id, "shop", "Paid").idempotencyKey("charge"));
  }

  @Test
  void refusesAMissingOrReusedIdButKnowsAPayloadThatWasEncodedAnew() {
    use(Kind.SQLITE);
    harness
        .set("concurrency", 1)
        .add("{'id':'a','total':1,'attempts':0}")
        .add("{'attempts':1, 'total':1, 'id':'a'}")
        .add("{'id':'a','total':2}")
        .add("{'total':3}")
        .run(Charges::charge);
    assertThat(harness.endings())
        .containsExactly("success", "duplicate", "ReusedMessageId", "NoMessageId");
    assertThat(Charges.ids(database)).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource
  void updatesTheRowsThatEqualTheCondition(Kind kind) {
    record Where(String id, Optional<String> note) {}
    use(kind);
    database.execute("INSERT INTO charges VALUES ('a', NULL), ('a', 'kept'), ('b', NULL)");
    harness
        .add(job("a"))
        .run(
            (payload, job) ->
                job.update("charges", Map.of("note", "it's"), new Where("a", Optional.empty())));
    assertThat(database.column("SELECT note FROM charges"))
        .containsExactlyInAnyOrder("it's", "kept", "null");
  }

  @ParameterizedTest
  @EnumSource
  void aMessageThatReachesPhpAndJavaTakesEffectOnce(Kind kind) {
    use(kind);
    List<String> ids = List.of("php-first", "x".repeat(300), "java-first", "PHP-FIRST");
    php(ids.subList(0, 2));
    ids.forEach(id -> harness.add(job(id)));
    Map<String, String> keys = new ConcurrentHashMap<>();
    harness.run(
        (payload, job) -> {
          Charges.charge(payload, job);
          keys.put(job.messageId(), job.idempotencyKey("charge"));
        });
    assertThat(keys).containsOnlyKeys(ids.subList(2, 4));
    assertThat(php(ids))
        .endsWith(keys.get("java-first"), keys.get("PHP-FIRST"))
        .doesNotHaveDuplicates();
    assertThat(Charges.ids(database)).containsExactlyInAnyOrderElementsOf(ids);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void phpWaitsForAJavaJobThatIsStillRunning(Kind kind) {
    use(kind);
    String waiting =
        kind == Kind.POSTGRESQL
            ? "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
            : "SELECT id FROM information_schema.processlist WHERE info LIKE 'INSERT IGNORE%'";
    CompletableFuture<List<String>> php = new CompletableFuture<>();
    chargeAndThen(
        1,
        (payload, job) -> {
          php.completeAsync(() -> php(List.of("a")));
          Waits.forThat("PHP waits").until(() -> !database.query(waiting).isEmpty());
        });
    php.join();
    assertThat(database.column("SELECT note FROM charges")).containsExactly("java");
  }

  @Test
  void aDoneJobIsADuplicateEvenPastItsTimeLimitAndHorizonsRetryIsClaimedUnderItsOwnUuid() {
    use(Kind.SQLITE);
    String job = "{'uuid':'%s','job':'Ship@fire','data':{},'pushedAt':'1'%s}";
    harness
        .set("format", "laravel")
        .set("concurrency", 1)
        .add(job.formatted("second", ",'retry_of':'first'"))
        .add(job.formatted("second", ",'retry_of':'first','retryUntil':1600000000"))
        .add(job.formatted("late", ",'retryUntil':1600000000"))
        .run((payload, context) -> {});

    assertThat(harness.endings()).containsExactly("success", "duplicate", "Expired");
    assertThat(harness.outcomes).extracting(Outcome::messageId).startsWith("first");
    assertThat(database.column("SELECT message_id FROM processed_messages"))
        .containsExactly("second");
  }

  private void use(Kind kind) {
    database = Charges.in(kind, harness);
  }

  /** Runs one job, which writes its charge and then does more. */
  private void chargeAndThen(int attempts, Handler<JsonNode> more) {
    harness
        .set("attempts", attempts)
        .add(job("a"))
        .run(
            (payload, job) -> {
              Charges.charge(payload, job);
              more.handle(payload, job);
            });
  }

  private List<String> php(List<String> ids) {
    return php("consumer.php", ids);
  }

  private List<String> php(String script, List<String> arguments) {
    ProcessBuilder php =
        new ProcessBuilder("php", Scratch.checkout() + "/worker/src/test/resources/" + script);
    php.command().addAll(arguments);
    php.environment()
        .putAll(Map.of("ROOT", Scratch.checkout().toString(), "DATABASE_URL", database.url()));
    return Command.run(php).assertExit(0).out().lines().toList();
  }
}
