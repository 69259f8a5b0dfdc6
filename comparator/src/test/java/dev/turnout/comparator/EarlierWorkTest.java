package dev.turnout.comparator;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowsException;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.MessageCount;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that had messages or rows before the period, which is the last day. */
class EarlierWorkTest extends ReportHarnessTest {
  private static final int KEYS = 40;
  private static final double LAST_WEEK = 7 * 24 * 60;
  private static final String INERT = "{}";
  private static final String OWN = "{database: '$URL', table: mirrored}";

  private TestDatabase shop;
  private int messages;
  private ComparisonProgress progress = ComparisonProgress.UNWATCHED;
  private String version = "";

  /** The table {@code live} has {@code customer}, {@code n}, {@code total} and those columns. */
  private void tables(Kind kind, String columns, String shadow, String settings) {
    shop = kind.create();
    shop.execute(
        "CREATE TABLE live (customer int, n int, total int%s)"
            .formatted(columns.replace("$TIME", shop.wallClock())));
    shop.execute("CREATE TABLE mirrored AS SELECT * FROM live");
    given(
        """
        %s
          rows:
            t:
              legacy: {database: "%s", table: live}
              shadow: %s
              key: [customer, n]
              ignore: [id, created_at, updated_at]
        """
            .formatted(settings, shop.url(), shadow.replace("$URL", shop.url())));
  }

  private void tables(Kind kind, String columns) {
    tables(kind, columns, INERT, "mirror: 100");
  }

  private void balances(Kind kind) {
    tables(kind, "", OWN, "mirror: 100");
    forEachKey(key -> key + ", 1, 10");
    shop.execute("INSERT INTO mirrored SELECT * FROM live");
  }

  private void forEachKey(IntFunction<String> row) {
    shop.execute(
        IntStream.rangeClosed(1, KEYS)
            .mapToObj(row)
            .collect(Collectors.joining("), (", "INSERT INTO live VALUES (", ")")));
  }

  private String time(double minutesAgo) {
    return DateTimeFormatter.ofPattern("''yyyy-MM-dd HH:mm:ss''")
        .format(harness.ago(minutesAgo).atOffset(ZoneOffset.UTC));
  }

  private String live(double minutesAgo, Side side, String type, int key) {
    return live(minutesAgo, minutesAgo, side, type, key);
  }

  private String live(double minutesAgo, double finished, Side side, String type, int key) {
    String id = "m-" + messages++;
    harness.route(
        minutesAgo,
        new RoutedMessage(new Job(type, id, 1, "" + key, null), side, Reason.BUCKET, null, null));
    harness.report(finished, side, id, "success");
    return id;
  }

  /** The shadow reports the key's rows with those numbers, each with a total of 10. */
  private void mirror(double minutesAgo, String type, int key, int... numbers) {
    mirror(minutesAgo, minutesAgo, type, key, numbers);
  }

  private void mirror(double minutesAgo, double finished, String type, int key, int... numbers) {
    String id = live(minutesAgo, finished, LEGACY, type, key);
    harness.route(minutesAgo, SHADOW, id, "" + key);
    String rows =
        IntStream.of(numbers)
            .mapToObj(n -> "{'customer':%d,'n':%d,'total':10}".formatted(key, n))
            .collect(Collectors.joining(","));
    harness.report(finished, SHADOW, id, "success", version + "'rows':{'live':[" + rows + "]}");
  }

  private void mirrorAll(double minutesAgo, int... numbers) {
    IntStream.rangeClosed(1, KEYS).forEach(key -> mirror(minutesAgo, "order.paid", key, numbers));
    harness.save();
  }

  /** The counts are matched, mismatched, only legacy and only shadow, then those not compared. */
  private Check expect(Verdict verdict, String counts) {
    harness.save();
    RouteReport report =
        new ReportGenerator(harness.config, harness.store, progress)
            .report(List.of("orders"), Period.since(harness.ago(24 * 60)), false)
            .routes()
            .get("orders");
    RowsReport rows = report.rows().get("t");
    assertThat(rows.problem()).isNull();
    String found =
        "%d %d %d %d"
            .formatted(rows.matched(), rows.mismatched(), rows.onlyLegacy(), rows.onlyShadow());
    assertThat(
            found
                + rows.notCompared().stream()
                    .map(left -> ", " + left.count() + " " + left.reason())
                    .collect(Collectors.joining()))
        .isEqualTo(counts);
    Check check = Orders.check(report.checks(), "row_mismatch");
    assertThat(check.status()).isEqualTo(verdict);
    return check;
  }

  @ParameterizedTest
  @EnumSource
  void rowsFromBeforeTheMirrorAreToldByTheirTimeOfWriting(Kind kind) {
    tables(kind, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(60));
    forEachKey(key -> key + ", 2, 10, " + time(2));
    mirrorAll(2, 2);
    assertThat(expect(PASS, "40 0 0 0, 40 older").detail())
        .endsWith("Not compared: 40 rows that legacy wrote before the compared messages.");
    assertThat(ReportFormat.TEXT.render(harness.whole(false))).contains("Not compared: 40 rows");

    shop.execute("INSERT INTO live VALUES (7, 3, 10, " + time(2) + ")");
    shop.execute("UPDATE live SET total = 11 WHERE customer = 8 AND n = 2");
    expect(ABORT, "39 1 1 0, 40 older");
  }

  @Test
  void soAreRowsThatEqualTheRecentOnes() {
    tables(Kind.SQLITE, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(60));
    forEachKey(key -> key + ", 1, 10, " + time(2));
    mirrorAll(2, 1);
    expect(PASS, "40 0 0 0, 40 older");

    shop.execute("INSERT INTO live VALUES (7, 1, 10, " + time(2) + ")");
    expect(ABORT, "40 0 1 0, 40 older");
  }

  @Test
  void anOldRowThatOnlyLegacyUpdatedDiffers() {
    tables(Kind.SQLITE, ", created_at $TIME, updated_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(60) + ", " + time(key <= 31 ? 2 : 60));
    IntStream.rangeClosed(1, 30).forEach(key -> mirror(2, "order.paid", key, 1));
    IntStream.rangeClosed(31, KEYS).forEach(key -> mirror(2, "order.paid", key));
    expect(ABORT, "30 0 1 0, 9 older");
  }

  @Test
  void aTimeOfCreationCannotShowThatLegacyLeftARowAlone() {
    tables(Kind.SQLITE, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(key < KEYS ? 2 : 60));
    IntStream.range(1, KEYS).forEach(key -> mirror(2, "order.paid", key, 1));
    mirror(2, "order.paid", KEYS);
    expect(INCONCLUSIVE, "39 0 0 0, 1 unknown_age");
  }

  @ParameterizedTest
  @ValueSource(ints = {-120, 300})
  void timesInAnotherZoneServeAsWell(int minutesBehind) {
    tables(Kind.SQLITE, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(60 + minutesBehind));
    forEachKey(key -> key + ", 2, 10, " + time(2 + minutesBehind));
    mirrorAll(2, 2);
    expect(PASS, "40 0 0 0, 40 older");

    shop.execute("INSERT INTO live VALUES (7, 3, 10, " + time(2 + minutesBehind) + ")");
    expect(ABORT, "40 0 1 0, 40 older");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "updated_at"})
  void rowsThatTheShadowLeftOutAtFirstAreNotTakenForOlderOnes(String stamp) {
    boolean counted = stamp.equals("id");
    tables(Kind.SQLITE, counted ? ", id int" : ", updated_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + (counted ? "" + key : time(30)));
    forEachKey(key -> key + ", 2, 10, " + (counted ? "" + (100 + key) : time(2)));
    mirrorAll(30);
    mirrorAll(2, 2);
    expect(ABORT, "40 0 40 0");
  }

  @ParameterizedTest
  @EnumSource
  void orByTheirCountedId(Kind kind) {
    tables(kind, ", id int");
    forEachKey(key -> key + ", 1, 10, " + key);
    forEachKey(key -> key + ", 2, 10, " + (100 + key));
    mirrorAll(2, 2);
    expect(PASS, "40 0 0 0, 40 older");

    shop.execute("INSERT INTO live VALUES (7, 3, 10, 200)");
    expect(INCONCLUSIVE, "40 0 0 0, 40 older, 1 unknown_age");
  }

  @ParameterizedTest
  @EnumSource
  void rowsFromBeforeThePeriodAreToldByWhatTheShadowReportedThen(Kind kind) {
    tables(kind, "");
    forEachKey(key -> key + ", 1, 10");
    forEachKey(key -> key + ", 2, 10");
    mirrorAll(LAST_WEEK, 1);
    mirrorAll(2, 2);
    expect(PASS, "40 0 0 0, 40 older");

    shop.execute("INSERT INTO live VALUES (7, 1, 10)");
    mirror(2, "order.paid", 7);
    expect(ABORT, "40 0 1 0, 40 older");
  }

  @Test
  void rowsOfUnknownAgeHoldALiveCandidateToo() {
    tables(Kind.SQLITE, "");
    forEachKey(key -> key + ", 1, 10");
    forEachKey(key -> key + ", 2, 10");
    mirrorAll(2, 2);
    assertThat(expect(INCONCLUSIVE, "40 0 0 0, 40 unknown_age").detail()).contains("`updated_at`");

    live(2, CANDIDATE, "order.paid", 100);
    expect(INCONCLUSIVE, "40 0 0 0, 40 unknown_age");
  }

  @Test
  void aWrittenLimitAcceptsRowsOfUnknownAge() {
    tables(Kind.SQLITE, "", INERT, "abort: {row_mismatch: 10%}");
    forEachKey(key -> key + ", 2, 10");
    shop.execute("INSERT INTO live VALUES (7, 1, 10)");
    mirrorAll(2, 2);
    expect(PASS, "40 0 0 0, 1 unknown_age");
  }

  @Test
  void aJobTypeThatWritesNothingIsNotBlamedForItsKeysRow() {
    tables(Kind.SQLITE, "");
    forEachKey(key -> key + ", 1, 10");
    IntStream.rangeClosed(1, 30).forEach(key -> mirror(2, "order.paid", key, 1));
    IntStream.rangeClosed(31, KEYS).forEach(key -> mirror(2, "order.shipped", key));
    expect(INCONCLUSIVE, "30 0 0 0, 10 unknown_age");
  }

  @Test
  void aShadowThatWritesNothingAtAllDiffers() {
    tables(Kind.SQLITE, "");
    forEachKey(key -> key + ", 1, 10");
    forEachKey(key -> key + ", 2, 10");
    mirrorAll(2);
    expect(ABORT, "0 0 80 0");
  }

  @ParameterizedTest
  @EnumSource
  void aCopyThatWasSkippedLastWeekLeavesOnlyItsOwnKeyInDoubt(Kind kind) {
    balances(kind);
    live(LAST_WEEK, LEGACY, "order.paid", 7);
    mirrorAll(LAST_WEEK);
    mirrorAll(2);
    shop.execute("UPDATE live SET total = 20 WHERE customer = 7");
    expect(INCONCLUSIVE, "39 0 0 0, 1 not_mirrored");

    shop.execute("UPDATE live SET total = 20 WHERE customer = 8");
    expect(ABORT, "38 1 0 0, 1 not_mirrored");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lost", "failed"})
  void soDoesOneThatTheShadowDidNotCarryOut(String how) {
    balances(Kind.SQLITE);
    String id = live(LAST_WEEK, LEGACY, "order.paid", 7);
    harness.route(LAST_WEEK, SHADOW, id, "7");
    if (how.equals("failed")) {
      harness.report(LAST_WEEK, SHADOW, id, how);
    }
    harness.save();
    mirrorAll(2);
    shop.execute("UPDATE live SET total = 20 WHERE customer = 7");
    expect(INCONCLUSIVE, "39 0 0 0, 1 not_mirrored");
  }

  @ParameterizedTest
  @ValueSource(strings = {"expired", "untracked"})
  void aSkippedCopyWhoseKeyTheLedgerLacksLeavesReturningKeysInDoubt(String how) {
    balances(Kind.SQLITE);
    BlockWriter block = new BlockWriter();
    if (how.equals("untracked")) {
      long then = harness.ago(LAST_WEEK).toEpochMilli();
      block.count(BlockEntry.Kind.UNTRACKED, LEGACY, then, null, 1);
      block.count(BlockEntry.Kind.SKIPPED, SHADOW, then, "shadow_failed", 1);
    }
    harness
        .store
        .evidence()
        .append(
            "orders", block.drain(), List.of(new MessageCount(SHADOW, "shadow_failed", true, 1)));
    mirror(LAST_WEEK, "order.paid", 7);
    harness.save();
    mirrorAll(2);
    shop.execute("UPDATE live SET total = 20 WHERE customer = 7");
    expect(INCONCLUSIVE, "39 0 0 0, 1 unknown_history");

    shop.execute("UPDATE live SET total = 20 WHERE customer = 8");
    expect(ABORT, "38 1 0 0, 1 unknown_history");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, KEYS})
  void aWrongNewRowDiffersWhateverItsKeyMissed(int keys) {
    tables(Kind.SQLITE, ", created_at $TIME");
    IntStream.rangeClosed(1, keys).forEach(key -> live(LAST_WEEK, LEGACY, "order.paid", key));
    harness.save();
    forEachKey(key -> key + ", 2, " + (key <= keys ? 1000 : 10) + ", " + time(2));
    mirrorAll(2, 2);
    expect(ABORT, (KEYS - keys) + " " + keys + " 0 0");
  }

  @Test
  void aMissedCopyExplainsOneUndatedRowAndNoWrongOne() {
    tables(Kind.SQLITE, "");
    live(LAST_WEEK, LEGACY, "order.paid", 7);
    harness.save();
    shop.execute("INSERT INTO live VALUES (7, 1, 10)");
    forEachKey(key -> key + ", 2, 10");
    mirrorAll(2, 2);
    expect(PASS, "40 0 0 0, 1 older");

    shop.execute("UPDATE live SET total = 1000 WHERE customer = 7 AND n = 2");
    expect(INCONCLUSIVE, "39 0 0 0, 1 older, 1 not_mirrored");

    shop.execute("INSERT INTO live VALUES (7, 3, 10)");
    mirror(2, "order.paid", 7);
    expect(INCONCLUSIVE, "39 0 0 0, 1 older, 2 not_mirrored");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "created_at"})
  void rowsLeftOutAtTheStartOfASlowBatchAreNotOlder(String stamp) {
    boolean counted = stamp.equals("id");
    tables(Kind.SQLITE, counted ? ", id int" : ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + (counted ? "" + key : time(30)));
    forEachKey(key -> key + ", 2, 10, " + (counted ? "" + (100 + key) : time(30)));
    forEachKey(key -> key + ", 3, 10, " + (counted ? "" + (200 + key) : time(2)));
    for (int key = 1; key <= KEYS; key++) {
      mirror(32, 30, "order.paid", key);
      mirror(32, 2, "order.shipped", key, 3);
    }
    if (!counted) {
      expect(ABORT, "40 0 80 0");
      shop.execute("UPDATE live SET created_at = " + time(-60) + " WHERE customer = 7 AND n = 3");
    }
    expect(INCONCLUSIVE, "40 0 0 0, 80 unknown_age");
  }

  @Test
  void aRowThatAnEarlierMessageWroteLateIsNotNew() {
    tables(Kind.SQLITE, ", created_at $TIME");
    mirror(26 * 60, 10, "order.paid", 7, 1);
    harness.save();
    shop.execute("INSERT INTO live VALUES (7, 1, 10, " + time(10) + ")");
    forEachKey(key -> key + ", 2, 10, " + time(2));
    IntStream.rangeClosed(1, KEYS).forEach(key -> mirror(30, 2, "order.paid", key, 2));
    expect(PASS, "40 0 0 0, 1 older");
  }

  @Test
  void anEarlierReportDoesNotExcuseAnUpdateThatTheShadowLeftOut() {
    tables(Kind.SQLITE, ", created_at $TIME, updated_at $TIME");
    mirrorAll(LAST_WEEK, 1);
    forEachKey(key -> key + ", 1, 10, " + time(LAST_WEEK) + ", " + time(2));
    IntStream.range(1, KEYS).forEach(key -> mirror(2, "order.paid", key, 1));
    mirror(2, "order.paid", KEYS);
    expect(INCONCLUSIVE, "39 0 0 0, 1 unknown_age");
  }

  @Test
  void aDoubledRowDoesNotPairWithLastMonths() {
    tables(Kind.SQLITE, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(LAST_WEEK));
    forEachKey(key -> key + ", 1, 10, " + time(2));
    mirrorAll(2, 1, 1);
    expect(ABORT, "40 0 0 40, 40 older");
  }

  @Test
  void norDoesARowThatLegacyDidNotAddAgain() {
    tables(Kind.SQLITE, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(LAST_WEEK));
    shop.execute("INSERT INTO live SELECT customer, 1, 10, " + time(2) + " FROM live LIMIT 39");
    mirrorAll(2, 1);
    expect(INCONCLUSIVE, "39 0 0 0, 39 older, 1 unknown_age");
  }

  @Test
  void aReportedUpdateOfAnOldRowMatches() {
    tables(Kind.SQLITE, ", created_at $TIME");
    forEachKey(key -> key + ", 1, 10, " + time(key <= 5 ? LAST_WEEK : 2));
    mirrorAll(2, 1);
    expect(PASS, "40 0 0 0");
  }

  @ParameterizedTest
  @CsvSource({
    "updated_at,525600,older",
    "created_at,525600,unknown_age",
    "updated_at,300,unknown_age",
    "due,0,unknown_age"
  })
  void anOldRowDoesNotAbortAShadowThatHasHadNothingToWrite(String stamp, int age, String reason) {
    tables(Kind.SQLITE, ", " + stamp + " $TIME");
    shop.execute("INSERT INTO live VALUES (7, 1, 10, " + time(age) + ")");
    mirrorAll(2);
    expect(INCONCLUSIVE, "0 0 0 0, 1 " + reason);
  }

  @Test
  void newRowsDifferThoughTheLedgerCannotBeRead() {
    tables(Kind.SQLITE, ", created_at $TIME");
    mirrorAll(LAST_WEEK);
    forEachKey(key -> key + ", 2, 1000, " + time(2));
    mirrorAll(2, 2);
    AtomicInteger readings = new AtomicInteger();
    progress =
        (what, part) -> {
          if (what.endsWith("reading earlier messages")) {
            readings.incrementAndGet();
            throw new RowsException("timed out");
          }
        };
    expect(ABORT, "0 40 0 0");
    assertThat(readings).hasValue(0);

    shop.execute("INSERT INTO live VALUES (7, 1, 10, NULL)");
    expect(ABORT, "0 40 0 0, 1 unknown_history");
  }

  @ParameterizedTest
  @ValueSource(strings = {"created_at", "updated_at"})
  void wrongRowsThatAnEarlierVersionLeftAreNotThePresentOnes(String stamp) {
    tables(Kind.SQLITE, ", " + stamp + " $TIME", OWN, "mirror: 100");
    forEachKey(key -> key + ", 1, 10, " + time(LAST_WEEK));
    forEachKey(key -> key + ", 2, 10, " + time(2));
    shop.execute("INSERT INTO mirrored SELECT * FROM live");
    shop.execute("UPDATE mirrored SET total = 1000 WHERE n = 1");
    version = "'version':'v1',";
    mirrorAll(LAST_WEEK);
    version = "'version':'v2',";
    mirrorAll(2);
    if (stamp.equals("updated_at")) {
      expect(PASS, "40 0 0 0, 40 older");
      shop.execute("UPDATE mirrored SET updated_at = " + time(2) + " WHERE customer = 7");
      expect(INCONCLUSIVE, "40 0 0 0, 39 older, 1 earlier_version");
    } else {
      expect(INCONCLUSIVE, "40 0 0 0, 40 earlier_version");
      shop.execute("UPDATE mirrored SET total = 1000 WHERE customer = 7");
      expect(ABORT, "39 1 0 0, 40 earlier_version");
    }
  }
}
