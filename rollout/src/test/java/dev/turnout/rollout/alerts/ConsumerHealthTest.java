package dev.turnout.rollout.alerts;

import static dev.turnout.rollout.Given.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.RouteConfig;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import dev.turnout.rollout.Given;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.Scratch;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsumerHealthTest {
  @Test
  void anIdleOrUnreadQueueProvesNothing() {
    assertThat(isDead()).isFalse();
    assertThat(isDead(depth(0, 0), depth(50, 0))).isFalse();
    assertThat(isDead(depth(0, 5), depth(10, 5))).isFalse();
    assertThat(
            isDead(
                depth(0, 5),
                SideReading.failed(Side.LEGACY, SideReading.Subject.QUEUE, after(50), "")))
        .isFalse();
  }

  @Test
  void messagesThatNothingTakesProveItDead() {
    assertThat(isDead(depth(20, 5), depth(50, 9))).isTrue();
    assertThat(isDead(depth(20, 0), depth(50, 9))).isFalse();
    assertThat(isDead(depth(20, 5), depth(40, 4), depth(50, 9))).isFalse();
    assertThat(isDead(depth(20, 5), reading(50, 9, null, true))).isFalse();
    assertThat(isDead(depth(20, 5), reading(50, 9, Duration.ofSeconds(3), false))).isFalse();
  }

  @Test
  void workersThatFallBehindAreNotStalled() {
    RouteConfig route = Given.route("share: 100");
    try (Store store =
        new Store(Database.of(Url.parse("sqlite:store.db"), Scratch.folder("store")))) {
      store.readings().add("orders", List.of(depth(20, 5), depth(50, 9)));
      report(store, Side.LEGACY, 20);
      report(store, Side.CANDIDATE, 55);
      assertThat(ConsumerHealth.read(route, Side.LEGACY, store, after(60)).stalled()).isTrue();

      report(store, Side.LEGACY, 55);
      assertThat(ConsumerHealth.read(route, Side.LEGACY, store, after(60)).stalled()).isFalse();
    }
  }

  private static void report(Store store, Side side, long second) {
    BlockWriter writer = new BlockWriter();
    byte[] none = {};
    long at = after(second).toEpochMilli();
    writer.outcome(
        side,
        new ReportedOutcome(
            AttemptResult.SUCCESS,
            at,
            true,
            1,
            "m",
            null,
            1,
            null,
            null,
            null,
            new float[0],
            none,
            none,
            null,
            new byte[0]));
    store.evidence().append("orders", writer.drain(), List.of());
  }

  private static boolean isDead(SideReading... readings) {
    return ConsumerHealth.of(Given.route("share: 100"), List.of(readings), after(60)).isDead();
  }

  private static SideReading depth(long second, long ready) {
    return reading(second, ready, null, false);
  }

  private static SideReading reading(long second, long ready, Duration age, boolean attended) {
    return new SideReading(
        Side.LEGACY, SideReading.Subject.QUEUE, after(second), ready, age, null, null, attended);
  }
}
