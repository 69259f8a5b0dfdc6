package dev.turnout.comparator;

import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.testkit.tables.TestDatabase;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Identical consumers that update rows, when legacy has run a message that the store lacks. */
class SlowLedgerTest extends ReportHarnessTest {
  private void legacyIsOneUpdateAhead(String scope) {
    TestDatabase shop = TestDatabase.Kind.SQLITE.create();
    shop.execute("CREATE TABLE live AS SELECT 1 AS id, 20 AS balance");
    shop.execute("CREATE TABLE copy AS SELECT 1 AS id, 10 AS balance");
    given(
        """
        abort: {row_mismatch: 0.1%%}
          rows:
            balances:
              legacy: {database: "%1$s", table: live}
              shadow: {database: "%1$s", table: copy}
              key: [id]
              scope: %2$s
        """
            .formatted(shop.url(), scope));
    for (Side side : List.of(LEGACY, SHADOW)) {
      harness.route(2, side, "m-1", "1");
      harness.report(2, side, "m-1", "success");
    }
    harness.save();
  }

  private void ledgerIsStoredUntil(Instant time) {
    BigDecimal none = BigDecimal.ZERO;
    Heartbeat beat =
        new Heartbeat("a", "orders", none, none, none, "routing", null, Map.of(), null);
    harness
        .store
        .heartbeats()
        .beat(List.of(beat), Map.of("orders", time), Duration.ZERO, () -> true);
  }

  private RowsReport rows() {
    return harness.compare().rows().get("balances");
  }

  @Test
  void aDifferenceCountsOnceNoRouterHasMoreToStore() {
    legacyIsOneUpdateAhead("mirrored");
    assertThat(rows().mismatched()).isEqualTo(1);
  }

  @Test
  void aLedgerThatStaysBehindIsInconclusive() {
    legacyIsOneUpdateAhead("mirrored");
    ledgerIsStoredUntil(harness.ago(1));
    RouteReport report = harness.compare();
    assertThat(report.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(report.rows().get("balances").problem()).contains("has not stored its ledger");
  }

  @Test
  void aMessageThatIsStoredSecondsLateExplainsTheDifference() {
    legacyIsOneUpdateAhead("mirrored");
    ledgerIsStoredUntil(harness.ago(1));
    ReportGenerator comparison = new ReportGenerator(harness.config, harness.store);
    ScheduledExecutorService router = Executors.newSingleThreadScheduledExecutor();
    CompletableFuture<?> stored =
        CompletableFuture.runAsync(
            () -> {
              harness.route(0, LEGACY, "m-2", "1");
              harness.save();
            },
            CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS));
    CompletableFuture<?> beating =
        stored.thenAccept(
            unused ->
                router.scheduleWithFixedDelay(
                    () -> ledgerIsStoredUntil(harness.store.now()), 0, 50, TimeUnit.MILLISECONDS));
    try {
      RowsReport rows =
          comparison
              .report(List.of("orders"), Period.since(harness.ago(60)), false)
              .routes()
              .get("orders")
              .rows()
              .get("balances");
      assertThat(rows.problem()).isNull();
      assertThat(rows.mismatched()).isZero();
    } finally {
      beating.join();
      router.shutdown();
    }
  }

  @Test
  void aLedgerThatLeftMessagesOutIsInconclusive() {
    legacyIsOneUpdateAhead("mirrored");
    BlockWriter block = new BlockWriter();
    block.count(BlockEntry.Kind.UNTRACKED, LEGACY, harness.ago(1).toEpochMilli(), null, 1);
    harness.store.evidence().append("orders", block.drain(), List.of());
    assertThat(rows().problem()).contains("left messages out");
  }

  @Test
  void aCopyThatIsStillToBeSentExplainsTheDifference() {
    legacyIsOneUpdateAhead("all");
    harness.route(0, LEGACY, "m-2", "1");
    harness.report(0, LEGACY, "m-2", "success");
    assertThat(rows())
        .extracting(RowsReport::mismatched, RowsReport::pending)
        .containsExactly(0L, 2L);
  }

  @Test
  void aMessageAfterThePeriodExplainsTheDifference() {
    legacyIsOneUpdateAhead("all");
    harness.route(1, LEGACY, "m-2", "1");
    harness.route(1, SHADOW, "m-2", "1");
    harness.report(1, LEGACY, "m-2", "success");
    harness.save();
    RouteReport report =
        new ReportGenerator(harness.config, harness.store)
            .report(List.of("orders"), new Period(harness.ago(60), harness.ago(1.5)), false)
            .routes()
            .get("orders");
    assertThat(report.rows().get("balances").mismatched()).isZero();
  }
}
