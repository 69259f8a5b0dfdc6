package dev.turnout.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.Heartbeat;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClockSetBackTest {
  private static final Duration LEASE = Duration.ofSeconds(6);

  @TempDir Path folder;

  @Test
  void aRouterThatDiedBeforeTheClockWasSetBackByDaysHoldsNothing() {
    try (Store store = open(Duration.ofDays(3))) {
      store.heartbeats().beat(List.of(beat("dead")), LEASE, () -> true);
      BlockWriter blocks = new BlockWriter();
      blocks.message(
          BlockEntry.Kind.ROUTED,
          store.now().toEpochMilli(),
          new RoutedMessage(
              new Job("paid", "m1", 1, "k", null), Side.LEGACY, Reason.BUCKET, null, null));
      store.evidence().append("orders", blocks.drain(), List.of());
    }

    try (Store store = open(Duration.ZERO)) {
      assertThat(store.heartbeats().beat(List.of(beat("new")), LEASE, () -> true))
          .containsExactly("orders");
      assertThat(store.heartbeats().within(LEASE))
          .extracting(heard -> heard.beat().router())
          .containsExactly("new");
      assertThat(store.evidence().lastBeforeSetBack(store.now())).isEqualTo(1);
      assertThat(store.evidence().lastBeforeSetBack(store.now().minusSeconds(60))).isZero();
    }
  }

  private Store open(Duration ahead) {
    Database database = Database.of(Url.parse("sqlite:turnout.db"), folder);
    return new Store(
        database,
        Duration.ofSeconds(60),
        new ClockTable(StoreEngine.of(database), Clock.offset(Clock.systemUTC(), ahead)));
  }

  private static Heartbeat beat(String router) {
    BigDecimal none = BigDecimal.ZERO;
    return new Heartbeat(router, "orders", none, none, none, "consuming", null, Map.of(), null);
  }
}
