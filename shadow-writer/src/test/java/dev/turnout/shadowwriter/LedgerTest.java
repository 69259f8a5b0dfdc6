package dev.turnout.shadowwriter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.CountTable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
  @TempDir Path folder;

  private static RoutedMessage routed(int number, Side side) {
    return new RoutedMessage(
        new Job("order.paid", "m-" + number, 1, "k" + number, null),
        side,
        Reason.BUCKET,
        null,
        null);
  }

  @Test
  void countsStayExactAndWholeKeysAreSampledWhileTheStoreIsLocked() throws SQLException {
    try (ShadowWriterFixture place = new ShadowWriterFixture(folder);
        Store impatient = new Store(place.config.store(), Duration.ofMillis(20))) {
      place.store.counts().of("orders");
      Ledger ledger = new Ledger(impatient, 64 << 10);
      try (Connection other = place.config.store().connect(Duration.ofSeconds(5));
          Statement lock = other.createStatement()) {
        lock.execute("BEGIN IMMEDIATE");
        for (int i = 0; i < 20_000; i++) {
          ledger.record(
              "orders", Instant.now(), List.of(routed(i, Side.LEGACY), routed(i, Side.SHADOW)));
          if (i % 5000 == 0) {
            assertThatThrownBy(ledger::flush).isInstanceOf(StoreException.class);
          }
        }
        ledger.skipped("orders", "lane_full", 3);
      }
      ledger.flush();

      CountTable.Totals totals = place.store.counts().of("orders");
      assertThat(totals.routed(Side.LEGACY)).isEqualTo(20_000);
      assertThat(totals.skipped()).isEqualTo(Map.of("lane_full", 3L));
      List<ShadowWriterFixture.Seen> kept = place.entries(BlockEntry.Kind.ROUTED);
      long untracked =
          place.entries(BlockEntry.Kind.UNTRACKED).stream()
              .mapToLong(ShadowWriterFixture.Seen::count)
              .sum();
      assertThat(kept.size()).isBetween(1000, 2000);
      assertThat(kept.size() + untracked).isEqualTo(40_000);
      assertThat(
              kept.stream()
                  .collect(
                      Collectors.groupingBy(ShadowWriterFixture.Seen::key, Collectors.counting()))
                  .values())
          .containsOnly(2L);

      ledger.record("orders", Instant.now(), List.of(routed(-1, Side.LEGACY)));
      ledger.flush();
      assertThat(place.entries(BlockEntry.Kind.ROUTED)).hasSize(kept.size() + 1);
    }
  }

  @Test
  void theWriterClaimsNoMoreThanItHasStored() throws SQLException {
    AtomicLong recorded = new AtomicLong();
    CountDownLatch asked = new CountDownLatch(2);
    try (ShadowWriterFixture place = new ShadowWriterFixture(folder);
        Store impatient = new Store(place.config.store(), Duration.ofMillis(20))) {
      place.store.counts().of("orders");
      try (ShadowWriter writer = ShadowWriter.start(impatient, () -> place.config)) {
        writer.follow(
            "orders",
            () -> {
              long until = recorded.get();
              if (until > 0) {
                asked.countDown();
              }
              return Instant.ofEpochMilli(until);
            });
        try (Connection other = place.config.store().connect(Duration.ofSeconds(5));
            Statement lock = other.createStatement()) {
          lock.execute("BEGIN IMMEDIATE");
          writer.record("orders", Instant.now(), List.of(routed(1, Side.LEGACY)));
          recorded.set(7);
          await().until(() -> asked.getCount() == 0);
          assertThat(writer.ledgerStoredUntil()).containsEntry("orders", Instant.EPOCH);
        }
        await().until(() -> writer.ledgerStoredUntil().get("orders").toEpochMilli() == 7);
        assertThat(place.entries(BlockEntry.Kind.ROUTED)).hasSize(1);
      }
    }
  }

  @Test
  void theWriterFlushesByItselfAndOnClose() {
    try (ShadowWriterFixture place = new ShadowWriterFixture(folder)) {
      try (ShadowWriter writer = ShadowWriter.start(place.store, () -> place.config)) {
        writer.record("orders", Instant.now(), List.of(routed(1, Side.LEGACY)));
        await()
            .atMost(Duration.ofSeconds(60))
            .until(() -> place.store.counts().of("orders").routed(Side.LEGACY) == 1);
        writer.record("orders", Instant.now(), List.of(routed(2, Side.LEGACY)));
      }
      assertThat(place.store.counts().of("orders").routed(Side.LEGACY)).isEqualTo(2);
    }
  }
}
