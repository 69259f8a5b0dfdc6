package dev.turnout.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.faults.HistoryEvent.Fact;
import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.faults.PlantedRouter.Defect;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.StreamFixture;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A small router with one defect, on real Redis, recorded and judged like the real one. */
class PlantedFaultsTest {
  private final StreamFixture redis = new StreamFixture(RedisServer.shared());
  private final RouteQueues queues = new RouteQueues(redis);

  @ParameterizedTest
  @CsvSource({
    "ACKS_EARLY_AND_DIES, LOST",
    "SENDS_A_MESSAGE_OF_ITS_OWN, INVENTED",
    "REENCODES, ALTERED",
    "DROPS_A_HEADER, ALTERED",
    "SENDS_AGAIN_AFTER_A_KILL, DUPLICATED",
    "IGNORES_A_LOWERING, ABOVE_SHARE",
    "FORGETS_A_ROLLBACK_IN_A_RESTART, FED_AFTER_ROLLBACK",
    "RESTARTS_AT_SHARE_0, STRAYED",
    "RECLAIMS_THE_SHADOW, SHADOW_IN_LIVE",
    "RETRIES_OUT_OF_TURN, OUT_OF_ORDER",
    "PASSES_WHILE_NOTHING_FAILED, FALSE_PASS",
    "COUNTS_LEGACYS_OUTCOMES, FALSE_PASS",
    "KEEPS_THE_LAST_STEPS_PASS, FALSE_PASS",
    "PASSES_WITHOUT_ITS_STORE, FALSE_PASS",
    "SHOWS_A_FAILED_READ_AS_0, FALSE_ZERO"
  })
  void eachDefectBreaksItsPromiseAndNoOther(Defect defect, Checker checker) {
    assertThat(Checker.judge(run(defect, true))).containsOnlyKeys(checker);
  }

  @Test
  void aSoundRouterBreaksNothing() {
    RouteHistory history = run(Defect.NONE, true);
    assertThat(Checker.judge(history)).isEmpty();
    assertThat(history.arrivals()).hasSize(900);
    assertThat(history.all(HistoryEvent.Shown.class).map(HistoryEvent.Shown::pass))
        .containsExactly(false, false, true, false, false);
  }

  @Test
  void whatIsNotPromisedIsOnlyCounted() {
    RouteHistory history = run(Defect.SENDS_AGAIN_AFTER_A_KILL, false);
    assertThat(Checker.judge(history)).isEmpty();
    assertThat(history.repeats()).hasSize(1);
    assertThat(history.onBothSides()).isZero();
  }

  @Test
  void onlyARefusalOnItsWayLetsAMessageFallBack() {
    RouteHistory history = run(Defect.RESTARTS_AT_SHARE_0, true);
    history.add(new HistoryEvent.Refused(history.size()));
    assertThat(Checker.judge(history)).containsOnlyKeys(Checker.STRAYED);
    history.add(new HistoryEvent.Refused(0));
    assertThat(Checker.judge(history)).isEmpty();
  }

  @Test
  void onlyAnIsolatedRouterOnItsWayLetsAMessageBeOvertaken() {
    RouteHistory history = run(Defect.RETRIES_OUT_OF_TURN, true);
    history.add(new HistoryEvent.Isolated(history.size()));
    assertThat(Checker.judge(history)).containsOnlyKeys(Checker.OUT_OF_ORDER);
    history.add(new HistoryEvent.Isolated(0));
    assertThat(Checker.judge(history)).isEmpty();
  }

  @Test
  void aRouterThatNeverGoesOnHasStalled() {
    RouteHistory history = run(Defect.NEVER_RECONNECTS, true);
    ProgressWaiter progress = new ProgressWaiter(history, Duration.ofMillis(300));
    assertThatThrownBy(progress::awaitArrivals).isInstanceOf(ProgressWaiter.Stall.class);
    assertThat(Checker.judge(history)).containsOnlyKeys(Checker.STALLED, Checker.LOST);
  }

  @Test
  void aLeakDoesNotLevelOffButWarmingUpDoes() {
    List<Long> leak = LongStream.range(0, 30).map(minute -> 20_000 + 500 * minute).boxed().toList();
    List<Long> warming = leak.stream().map(value -> Math.min(value, 25_000)).toList();
    assertThat(Usage.values())
        .noneMatch(usage -> usage.levelsOff(leak))
        .allMatch(usage -> usage.levelsOff(warming));
  }

  /**
   * A batch at a share of 100, a pass, an outage, a rollback, and a batch with the defect at a
   * share of 50.
   */
  private RouteHistory run(Defect defect, boolean exactlyOnce) {
    RouteHistory history =
        new RouteHistory(new RouteHistory.Terms(RunEnvironment.ROUTE, exactlyOnce, false, true));
    PlantedRouter router = new PlantedRouter(redis, queues, history, defect);
    Runnable look = () -> history.add(HistoryEvent.Shown.of(history.size(), router.status()));
    try (RouteTraffic traffic = new RouteTraffic(queues, history, Duration.ofHours(1), 0)) {
      traffic.publish(queues.of(Side.SHADOW), Origin.SHADOW, 1);
      history.add(new HistoryEvent.Known(Fact.SHADOW_HOLDS_MESSAGES, true));
      setShare(history, router, 100);
      traffic.publish(queues.source, Origin.SOURCE, 300);
      router.route(Defect.NONE);
      look.run();
      for (Side side : List.of(Side.LEGACY, Side.CANDIDATE)) {
        history.add(new HistoryEvent.Reported(side, Outcomes.TO_PASS));
        router.hear(side, Outcomes.TO_PASS);
        look.run();
      }
      history.add(new HistoryEvent.Spent("share 100"));

      router.cutOff(true);
      history.add(new HistoryEvent.Known(Fact.STORE_UNREACHABLE, true));
      look.run();
      history.add(new HistoryEvent.Known(Fact.STORE_UNREACHABLE, false));
      router.cutOff(false);

      // What was routed under the higher share may come out under the lower one.
      setShare(history, router, 50);
      look.run();
      history.add(new HistoryEvent.Known(Fact.SHADOW_HOLDS_MESSAGES, false));
      rollBackAndResume(history, router, traffic);
      traffic.publish(queues.of(Side.SHADOW), Origin.SHADOW, 1);
      traffic.publish(queues.source, Origin.SOURCE, 300);
      router.route(defect);
      traffic.sweep();
    }
    return history;
  }

  /** The candidate rightly gets what came before the rollback, and what waited for the resume. */
  private void rollBackAndResume(RouteHistory history, PlantedRouter router, RouteTraffic traffic) {
    history.add(new HistoryEvent.Floor(0));
    router.latch(true);
    history.add(new HistoryEvent.Known(Fact.ROLLED_BACK, true));
    traffic.sweep();
    router.restart();
    traffic.publish(queues.source, Origin.SOURCE, 200);
    router.route(Defect.NONE);
    traffic.sweep();
    traffic.publish(queues.source, Origin.SOURCE, 100);
    history.add(new HistoryEvent.Known(Fact.ROLLED_BACK, false));
    router.latch(false);
    router.route(Defect.NONE);
    traffic.sweep();
    history.add(new HistoryEvent.Floor(50));
  }

  private static void setShare(RouteHistory history, PlantedRouter router, int share) {
    router.beginStep(share);
    history.add(new HistoryEvent.Ceiling(share));
    history.add(new HistoryEvent.Floor(share));
  }
}
