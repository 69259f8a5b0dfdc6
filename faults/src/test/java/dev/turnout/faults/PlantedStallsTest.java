package dev.turnout.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.faults.HistoryEvent.Tally;
import dev.turnout.faults.PlantedRouter.Defect;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.StreamFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The small router keeps running here, under the waits of real runs. Only a wait that must run out
 * has a short limit, so a busy machine changes no result.
 */
class PlantedStallsTest {
  private static final int SHARE = 50;

  private final StreamFixture redis = new StreamFixture(RedisServer.shared());
  private final RouteQueues queues = new RouteQueues(redis);
  private final RouteHistory history =
      new RouteHistory(new RouteHistory.Terms(RunEnvironment.ROUTE, true, false, false));
  private final RouteTraffic traffic = new RouteTraffic(queues, history, Duration.ofMillis(20), 0);
  private final ProgressWaiter progress = new ProgressWaiter(history, ProgressWaiter.LIMIT);
  private final RequiredWaits patient = new RequiredWaits(queues, traffic, progress);
  private final RequiredWaits hasty =
      new RequiredWaits(queues, traffic, new ProgressWaiter(history, Duration.ofMillis(600)));
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();

  @AfterEach
  void stop() {
    clock.shutdownNow();
    traffic.close();
  }

  @ParameterizedTest
  @CsvSource({
    "WAITS_FOR_THE_STORE, STORE_STOPPED, SHADOW_OUT, SHADOW_PROBES",
    "WAITS_FOR_THE_SHADOW, SHADOW_OUT, STORE_STOPPED, STORE_PROBES"
  })
  void aRouterThatWaitsStallsInThatOutageAlone(
      Defect defect, Trouble fatal, Trouble harmless, Tally probes) {
    PlantedRouter router = start(defect, SHARE);
    traffic.between(() -> router.suffer(harmless)).join();
    patient.awaitFlow(harmless, SHARE);
    assertThat(history.total(probes)).isEqualTo(RequiredWaits.PROBES);
    assertThat(history.total(Tally.OUTAGES_WITHOUT_PROBES)).isZero();

    traffic.between(() -> router.suffer(fatal)).join();
    assertThatThrownBy(() -> hasty.awaitFlow(fatal, SHARE))
        .isInstanceOf(ProgressWaiter.Stall.class);

    // It loses nothing, so no other checker would have noticed.
    traffic.between(() -> router.suffer(Trouble.NONE)).join();
    progress.awaitArrivals();
    assertThat(Checker.judge(history)).containsOnlyKeys(Checker.STALLED);
  }

  @Test
  void anOutageThatNoProbeCanShowIsCounted() {
    start(Defect.NONE, 100);
    traffic.leave(Side.CANDIDATE);
    patient.awaitFlow(Trouble.STORE_STOPPED, 100);
    assertThat(history.total(Tally.STORE_PROBES)).isZero();
    assertThat(history.total(Tally.OUTAGES_WITHOUT_PROBES)).isOne();
  }

  @Test
  void aFailoverIsTimedFromTheLossOfTheNode() {
    start(Defect.NONE, SHARE);
    patient.awaitFailover(Trouble.NODE_KILLED, SHARE, Instant.now());
    assertThat(history.total(Tally.NODE_PROBES)).isEqualTo(RequiredWaits.PROBES);
    assertThat(Checker.judge(history)).isEmpty();

    patient.awaitFailover(Trouble.NODE_KILLED, SHARE, Instant.now().minus(Checker.FAILOVER_LIMIT));
    assertThat(Checker.judge(history)).containsOnlyKeys(Checker.SLOW_FAILOVER);
  }

  @Test
  void aRouterThatNeverReclaimsHasStalled() {
    Set<TestMessage> backlog = dropWithBacklog(Defect.NEVER_RECLAIMS);
    assertThatThrownBy(() -> hasty.awaitReclaim(backlog)).isInstanceOf(ProgressWaiter.Stall.class);
    assertThat(Checker.judge(history)).containsOnlyKeys(Checker.STALLED, Checker.LOST);
    assertThat(history.total(Tally.RECLAIMED)).isZero();
  }

  @Test
  void aReclaimIsCountedAndSoIsADropWithNothingToReclaim() {
    Set<TestMessage> backlog = dropWithBacklog(Defect.NONE);
    patient.awaitReclaim(backlog);
    assertThat(Checker.judge(history)).isEmpty();
    assertThat(history.total(Tally.DROPS_WITHOUT_BACKLOG)).isZero();

    patient.awaitReclaim(patient.backlog(SHARE));
    assertThat(history.total(Tally.RECLAIMED)).isEqualTo(backlog.size());
    assertThat(history.total(Tally.DROPS_WITHOUT_BACKLOG)).isOne();
  }

  private Set<TestMessage> dropWithBacklog(Defect defect) {
    PlantedRouter router = start(defect, SHARE);
    traffic.leave(Side.CANDIDATE);
    traffic.publish(queues.source, Origin.SOURCE, RouteTraffic.KEYS);
    patient.awaitFlow(Trouble.NONE, SHARE);
    Set<TestMessage> backlog = patient.backlog(SHARE);
    assertThat(backlog)
        .isNotEmpty()
        .hasSizeLessThanOrEqualTo(
            (int) RedisServer.shared().number("XLEN", queues.of(Side.CANDIDATE)));
    traffic.between(() -> router.beginStep(0)).join();
    return backlog;
  }

  /** It takes its turns on the traffic's thread, since they share the fixture. */
  private PlantedRouter start(Defect defect, int share) {
    PlantedRouter router = new PlantedRouter(redis, queues, history, defect);
    router.beginStep(share);
    history.add(new HistoryEvent.Ceiling(share));
    clock.scheduleWithFixedDelay(
        () -> traffic.between(router::turn).join(), 0, 20, TimeUnit.MILLISECONDS);
    return router;
  }
}
