package dev.turnout.rollout.control;

import static dev.turnout.rollout.Given.START;
import static dev.turnout.rollout.Given.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.rollout.Given;
import dev.turnout.rollout.control.ReclaimRules.Consumers;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.RolloutState;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReclaimRulesTest {
  private RouteController.View view = Views.atStep(50, "share: 0, ordered: true");
  private Consumers consumers = Consumers.UNSEEN;

  @Test
  void aPollingConsumerThatIsInNoCountIsNotReclaimedAroundWhileTheDepthFalls() {
    for (int seconds = 0; seconds < 50; seconds++) {
      // It finishes a message every five seconds.
      assertThat(read(uncounted(100 - seconds / 5), seconds).moves()).isFalse();
    }
    assertThat(read(uncounted(90), 50).problem()).endsWith("would recover 90 now");
  }

  @Test
  void itCountsAsStoppedOnceTheDepthHasStoodStillForTenSeconds() {
    read(uncounted(9), 0);
    read(uncounted(9), 1);
    assertThat(read(uncounted(9), 10).moves()).isFalse();
    assertThat(read(uncounted(9), 11).moves()).isTrue();
    // The reclaim itself lowers the depth.
    assertThat(read(uncounted(4), 12).moves()).isTrue();
  }

  @Test
  void aConsumerThatHoldsAJobIsWaitedForAndOneThatTakesNoneIsNot() {
    read(holding(1), 0);
    read(holding(1), 1);
    assertThat(read(holding(1), 30).moves()).isFalse();
    read(holding(0), 31);
    read(holding(1), 33);
    read(holding(0), 34);
    assertThat(read(holding(0), 36).moves()).isFalse();
    assertThat(read(holding(0), 37).moves()).isTrue();
  }

  @Test
  void nothingIsWaitedForWhereThereIsNoOrderToKeep() {
    view = Views.atStep(50, "share: 0");
    assertThat(read(holding(1), 0).moves()).isTrue();
    view = Views.atStep(0, "share: 0, ordered: true");
    assertThat(read(holding(1), 1).moves()).isTrue();
    view = Views.of(view.route(), RolloutState.NEW);
    assertThat(read(holding(1), 2).moves()).isFalse();
  }

  @Test
  void anUnknownDepthIsNotTakenForAnEmptyQueue() {
    view = Views.atStep(50, "share: 0");
    assertThat(read(uncounted(0), 0).moves()).isFalse();
    assertThat(read(new QueueState(null, null, null, null, null), 1).moves()).isTrue();
  }

  @Test
  void nothingMovesWhileFinishedMessagesCannotBeToldFromWaitingOnes() {
    view = Views.atStep(50, "share: 0");
    ReclaimRules.Decision decision =
        ReclaimRules.decide(view, consumers, uncounted(9), "its offsets are lost", START);

    assertThat(decision.moves()).isFalse();
    assertThat(decision.backlog()).isNull();
    assertThat(decision.problem()).isEqualTo("its offsets are lost");
    assertThat(
            ReclaimRules.decide(view, consumers, uncounted(0), "its offsets are lost", START)
                .problem())
        .isNull();
  }

  @Test
  void onlyAQueueThatTurnoutFedOrRolledBackIsReclaimedAndOnlyAtShareZero() {
    RouteController.View neverFed = Views.atStep(0, "share: 0");
    Latch latch = new Latch(START, Latch.ROLLBACK, "by command", List.of());

    assertThat(ReclaimRules.isOwed(view)).isTrue();
    assertThat(ReclaimRules.isOwed(Views.atStep(50, "share: 10"))).isFalse();
    assertThat(ReclaimRules.isOwed(Views.of(Given.route("other", "share: 0"), view.state())))
        .isFalse();
    assertThat(ReclaimRules.isOwed(neverFed)).isFalse();
    assertThat(ReclaimRules.isOwed(Views.of(neverFed.route(), neverFed.state().withLatch(latch))))
        .isTrue();
  }

  private ReclaimRules.Decision read(QueueState queue, long seconds) {
    ReclaimRules.Decision decision =
        ReclaimRules.decide(view, consumers, queue, null, after(seconds));
    consumers = decision.consumers();
    return decision;
  }

  private static QueueState uncounted(long ready) {
    return new QueueState(ready, null, null, 0, null);
  }

  private static QueueState holding(long jobs) {
    return new QueueState(9L, 0L, jobs, null, null);
  }
}
