package dev.turnout.rollout.control;

import static dev.turnout.rollout.Given.START;
import static dev.turnout.rollout.Given.after;
import static dev.turnout.rollout.Given.percent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.Given;
import dev.turnout.rollout.control.HandoverRules.Answer;
import dev.turnout.rollout.control.HandoverRules.Decision;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandoverRulesTest {
  private static final BrokerException TIMEOUT = new BrokerException("The broker does not answer.");

  private final RouteConfig route = Given.route("share: 50, ordered: true");
  private final Duration limit = HandoverRules.limit(route, Duration.ZERO);
  private final Timer waiting = Timer.STOPPED.runWhile(true, START);

  @Test
  void passingBrokerErrorsDoNotEndTheWaitBeforeTheFirstStep() {
    List<Finding> harmless =
        List.of(
            new Finding(Finding.Kind.WARNING, route.topology().candidate(), "It is slow."),
            new Finding(Finding.Kind.MISSING, route.topology().shadow(), "It is missing."));
    Answer answer = Answer.ofFailure(route, TIMEOUT, harmless);

    assertThat(firstStep(answer, 0)).isEqualTo(Decision.WAIT);
    assertThat(firstStep(answer, 59)).isEqualTo(Decision.WAIT);
    assertThat(firstStep(answer, 60)).isEqualTo(Decision.BREAK_ORDER);
  }

  @Test
  void aMissingOrForbiddenQueueEndsThatWaitWithoutAnOrderBreak() {
    Finding missing =
        new Finding(Finding.Kind.MISSING, route.topology().candidate(), "It is missing.");
    BrokerException denied = BrokerException.denied("The login may not read it.", null);

    assertThat(firstStep(Answer.ofFailure(route, TIMEOUT, List.of(missing)), 0))
        .isEqualTo(Decision.GO);
    assertThat(firstStep(Answer.ofFailure(route, denied, List.of()), 0)).isEqualTo(Decision.GO);
  }

  @Test
  void theFirstStepWaitsForWorkFromAnEarlierStore() {
    assertThat(firstStep(Answer.NO, 59)).isEqualTo(Decision.WAIT);
    assertThat(firstStep(Answer.NO, 60)).isEqualTo(Decision.BREAK_ORDER);
    assertThat(firstStep(Answer.YES, 1)).isEqualTo(Decision.GO);
    assertThat(firstStep(Answer.YES, 60)).isEqualTo(Decision.GO);
  }

  @Test
  void aRaiseFromZeroWaitsUntilTheCandidatesPositionIsSaved() {
    RouteController.View view = Views.atStep(0, "share: 50");

    assertThat(HandoverRules.needsPosition(view)).isTrue();
    assertThat(HandoverRules.mayRaise(view, Answer.UNREACHABLE)).isFalse();
    assertThat(HandoverRules.mayRaise(view, Answer.YES)).isTrue();
    assertThat(HandoverRules.mayRaise(view, Answer.UNUSABLE)).isTrue();
  }

  @Test
  void aJumpOfTheStoresClockDoesNotEndAHandover() {
    for (int from : List.of(0, 100)) {
      RolloutState step = Views.atStep(from, "share: " + from).state();
      RolloutState paused = Rules.reconcile(route, step, percent(50), false, START).state();
      StateChange timedOut = Rules.reconcile(route, paused, percent(50), false, after(90));
      StateChange drained = Rules.reconcile(route, paused, percent(50), true, after(90));

      assertThat(HandoverRules.givesUpEarly(limit, timedOut, waiting, after(59))).isTrue();
      assertThat(HandoverRules.givesUpEarly(limit, timedOut, waiting, after(60))).isFalse();
      assertThat(HandoverRules.givesUpEarly(limit, drained, waiting, after(1))).isFalse();
    }
  }

  @Test
  void aHandoverWaitsOutARetryDelayButNeverStopsTheRouteForHours() {
    assertThat(HandoverRules.limit(route, Duration.ofMinutes(1))).hasMinutes(2);
    assertThat(HandoverRules.limit(route, Duration.ofMinutes(5))).hasMinutes(6);
    assertThat(HandoverRules.limit(route, Duration.ofHours(1))).hasMinutes(1);
  }

  @Test
  void noOtherChangeWaitsForThePosition() {
    RolloutState atZero = Views.atStep(0, "share: 50, ordered: true").state();
    RolloutState handingOver = Rules.reconcile(route, atZero, percent(50), false, START).state();

    assertThat(HandoverRules.needsPosition(Views.of(route, atZero))).isTrue();
    assertThat(HandoverRules.needsPosition(Views.of(route, handingOver))).isFalse();
    assertThat(HandoverRules.needsPosition(Views.atStep(10, "share: 50"))).isFalse();
    assertThat(HandoverRules.needsPosition(Views.atStep(50, "share: 0"))).isFalse();
    assertThat(HandoverRules.needsPosition(Views.atStep(0, "share: 0"))).isFalse();
    assertThat(HandoverRules.mayRaise(Views.of(route, RolloutState.NEW), Answer.UNREACHABLE))
        .isTrue();
  }

  @Test
  void aRouterLowersAloneAtOnceWithoutTheStoreAndOtherwiseAfterTheLeaseHoldersTurn() {
    assertThat(HandoverRules.lowersAlone(limit, waiting, false, START)).isTrue();
    assertThat(HandoverRules.lowersAlone(limit, waiting, true, after(74))).isFalse();
    assertThat(HandoverRules.lowersAlone(limit, waiting, true, after(75))).isTrue();
    assertThat(HandoverRules.lowersAlone(limit, Timer.STOPPED, false, after(75))).isFalse();
  }

  private Decision firstStep(Answer drained, long seconds) {
    return HandoverRules.firstStep(
        limit, waiting.runWhile(true, after(seconds)), drained, after(seconds));
  }
}
