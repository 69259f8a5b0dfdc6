package dev.turnout.rollout.state;

import static dev.turnout.rollout.Given.after;
import static dev.turnout.rollout.Given.judgement;
import static dev.turnout.rollout.Given.percent;
import static dev.turnout.rollout.Given.route;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.QueueRef;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.Given;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
  private static final String PLAN = "plan: {steps: [shadow, 10, 50, 100], hold: 1h}";
  private static final long HOUR = 3600;

  private final List<String> causes = new ArrayList<>();
  private RouteConfig route;
  private RolloutState state = RolloutState.NEW;

  @Test
  void planClimbsOneStepAtATimeUpToTheFilesShare() {
    settle("share: 30, " + PLAN, 0);
    assertSplit(0, 100);
    pass(HOUR);
    assertSplit(10, 0);
    pass(HOUR + 1);
    assertSplit(10, 0);
    pass(2 * HOUR);
    assertSplit(30, 0);
    pass(9 * HOUR);
    assertSplit(30, 0);
    assertThat(outlook(null, 9 * HOUR).waitsFor())
        .containsExactly("a `share` above 30 in the file");

    settle("share: 100, " + PLAN, 9 * HOUR);
    assertSplit(30, 0);
    pass(9 * HOUR);
    assertSplit(50, 0);
    assertThat(causes).containsExactly("step", "plan", "step", "plan", "step", "plan", "step");
  }

  @Test
  void planWaitsForThePassTheProofAndTheHold() {
    settle("share: 100, " + PLAN, 0);
    judge(judgement(HOUR - 1, Side.SHADOW, Verdict.PASS, true, true));
    judge(judgement(HOUR, Side.SHADOW, Verdict.INCONCLUSIVE, true, true));
    Judgement unproven = judgement(HOUR, Side.SHADOW, Verdict.PASS, false, true);
    judge(unproven);
    assertSplit(0, 100);
    assertThat(outlook(unproven, HOUR))
        .isEqualTo(
            new PlanRules.Outlook(percent(10), List.of("the promotion test"), after(4 * HOUR)));
    assertThat(outlook(null, 1800))
        .isEqualTo(
            new PlanRules.Outlook(
                percent(10),
                List.of("the hold (30 min more)", "a pass", "the promotion test"),
                null));
  }

  private static Judgement of(String version, Judgement plain) {
    return new Judgement(
        plain.at(),
        plain.side(),
        Map.of(plain.side().label(), version),
        plain.verdict(),
        plain.checks(),
        plain.blamesCandidate(),
        plain.proven(),
        plain.provenIn(),
        true,
        plain.promotion());
  }

  @Test
  void aNewVersionEndsItsSidesFreezeAndStartsTheHoldAgain() {
    settle("share: 100, " + PLAN, 0);
    judge(of("v1", judgement(10, Side.SHADOW, Verdict.ABORT, false, true)));
    assertThat(state.freeze().text()).contains("(version v1)");

    judge(of("v2", judgement(HOUR, Side.SHADOW, Verdict.PASS, true, true)));
    judge(of("v2", judgement(2 * HOUR - 1, Side.SHADOW, Verdict.PASS, true, true)));
    assertSplit(0, 100);
    judge(of("v2", judgement(2 * HOUR, Side.SHADOW, Verdict.PASS, true, true)));
    assertSplit(10, 0);
    assertThat(causes).containsExactly("step", "version", "freeze", "version", "plan", "step");
  }

  @Test
  void aNewVersionClearsNoLatch() {
    settle("share: 10", 0);
    judge(of("v1", judgement(10, Side.CANDIDATE, Verdict.ABORT, false, true)));
    judge(of("v2", judgement(20, Side.CANDIDATE, Verdict.PASS, true, true)));
    assertSplit(0, 0);
  }

  @Test
  void aStepFromTheFutureStartsAgain() {
    settle("share: 100, " + PLAN, 48 * HOUR);
    pass(0);
    assertThat(state.step().since()).isEqualTo(after(0));
    assertSplit(0, 100);
  }

  @Test
  void promisesNoTimeWhenOnlyAPassIsLacking() {
    settle("share: 100, " + PLAN, 0);
    assertThat(
            outlook(judgement(10, Side.SHADOW, Verdict.INCONCLUSIVE, true, true), 10).expectedAt())
        .isNull();
  }

  @Test
  void pausedPlanStaysAndIsStillGuarded() {
    settle("share: 100, plan: {steps: [10, 50], hold: 1s, paused: true}", 0);
    pass(HOUR);
    assertSplit(10, 0);
    judge(judgement(HOUR, Side.CANDIDATE, Verdict.ABORT, false, true));
    assertSplit(0, 0);
  }

  @Test
  void loweredShareMustBeClimbedAgain() {
    settle("share: 50", 0);
    settle("share: 100, " + PLAN, 1);
    assertSplit(50, 0);
    settle("share: 5, " + PLAN, 2);
    settle("share: 100, " + PLAN, 3);
    assertSplit(5, 0);
    pass(HOUR + 2);
    assertSplit(10, 0);
  }

  @Test
  void abortLatchesUntilResumeStartsThePlanOver() {
    settle("share: 100, " + PLAN, 0);
    pass(HOUR);
    judge(judgement(HOUR + 5, Side.CANDIDATE, Verdict.ABORT, true, true));
    pass(9 * HOUR);
    assertSplit(0, 0);
    assertThat(state.reclaimOwed()).isTrue();
    assertThat(state.latch().text()).isEqualTo("rolled back by the guard. 20% failed.");

    take(Rules.resume(state, after(10 * HOUR), "resumed"));
    pass(10 * HOUR);
    assertSplit(0, 100);
    assertThat(state.step().since()).isEqualTo(after(10 * HOUR));
  }

  @Test
  void abortWithADeadLegacyFreezesOnceAndRollsBackWhenItReturns() {
    settle("share: 100, plan: {steps: [10, 50], hold: 1s}", 0);
    judge(judgement(1, Side.CANDIDATE, Verdict.ABORT, false, false));
    judge(judgement(2, Side.CANDIDATE, Verdict.ABORT, false, false));
    pass(HOUR);
    assertSplit(10, 0);
    assertThat(causes).containsExactly("step", "freeze");
    judge(judgement(HOUR, Side.CANDIDATE, Verdict.ABORT, false, true));
    assertSplit(0, 0);
  }

  @Test
  void shadowAbortStopsTheClimbUntilResume() {
    settle("share: 100, " + PLAN, 0);
    judge(judgement(5, Side.SHADOW, Verdict.ABORT, false, true));
    pass(HOUR);
    assertSplit(0, 100);
    assertThat(state.latch()).isNull();
    take(Rules.resume(state, after(HOUR), "resumed"));
    pass(2 * HOUR - 1);
    assertSplit(0, 100);
    pass(2 * HOUR);
    assertSplit(10, 0);
  }

  @Test
  void restartKeepsTheStepAndANewSaltStartsOne() {
    settle("share: 10", 0);
    settle("share: 10", 5);
    assertThat(state.step().since()).isEqualTo(after(0));
    settle("share: 10, salt: other", 9);
    assertThat(state.step().since()).isEqualTo(after(9));
  }

  @Test
  void orderedRaiseStaysPendingAndIsTriedAgain() {
    settle("share: 0, ordered: true", 0);
    settle("share: 50, ordered: true", 10);
    settle(69, false);
    assertThat(state.pause()).isEqualTo(after(10));
    settle(70, false);
    settle(369, true);
    assertThat(state.pause()).isNull();
    assertSplit(0, 0);
    settle(370, false);
    settle(371, true);
    assertSplit(50, 0);
    assertThat(causes).containsExactly("step", "handover", "step");
  }

  @Test
  void orderedLoweringGoesAheadAndCountsTheBreak() {
    settle("share: 50, ordered: true", 0);
    settle(1, true);
    settle("share: 10, ordered: true", 10);
    settle(69, false);
    assertSplit(50, 0);
    settle(70, false);
    assertSplit(10, 0);
    assertThat(causes).containsExactly("step", "order_break", "step");
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt: other", "key: customer_id"})
  void newKeysOnAnOrderedRouteGoThroughTwoHandovers(String change) {
    String ordered = "share: 100, ordered: true, plan: {steps: [10, 50], hold: 1s}";
    settle(ordered, 0);
    settle(1, true);
    pass(HOUR);
    settle(HOUR, true);
    assertSplit(50, 0);

    settle(ordered + ", " + change, HOUR + 1);
    assertThat(state.handover().share()).isEqualTo(Percent.NONE);
    settle(HOUR + 2, true);
    settle(HOUR + 3, false);
    assertSplit(0, 0);
    assertThat(state.handover().share()).isEqualTo(percent(50));
    settle(HOUR + 4, true);
    assertSplit(50, 0);
  }

  @Test
  void aNewSaltAtShare100NeedsNoHandover() {
    settle("share: 100, ordered: true", 0);
    settle(1, true);
    settle("share: 100, ordered: true, salt: other", 2);

    assertSplit(100, 0);
    assertThat(state.handover()).isNull();
    assertThat(state.step().rules()).isEqualTo("[other #2, [order_id], {}, null, {}, [], []]");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20, 80})
  void aDropToZeroIsFinishedEvenIfItIsUndone(int firstTarget) {
    settle("share: 50, ordered: true", 0);
    settle(1, true);
    settle("share: " + firstTarget + ", ordered: true", 2);
    settle("share: 0, ordered: true", 3);

    settle("share: 50, ordered: true", 4);
    assertThat(state.pause()).isEqualTo(after(2));
    settle(5, true);
    assertSplit(0, 0);
    settle(6, false);
    assertSplit(0, 0);
    settle(7, true);
    assertSplit(50, 0);
  }

  @Test
  void undoneEditEndsTheHandover() {
    settle("share: 0, ordered: true", 0);
    settle("share: 50, ordered: true", 1);
    settle("share: 0, ordered: true", 2);
    assertThat(state.handover()).isNull();
    assertThat(state.reclaimOwed()).isFalse();
  }

  @Test
  void feedingOneQueueGivesNoRightToEmptyAnother() {
    settle("share: 50", 0);
    RouteConfig other = Given.route("other", "share: 0");
    QueueRef unfed = other.topology().candidate();
    assertThat(state.owesReclaimOf(route.topology().candidate())).isTrue();
    assertThat(state.owesReclaimOf(unfed)).isFalse();

    RolloutState stopped = Rules.reconcile(other, state, Percent.NONE, false, after(1)).state();
    RolloutState fed =
        Rules.reconcile(Given.route("other", "share: 50"), state, Percent.ALL, false, after(1))
            .state();

    assertThat(stopped.owesReclaimOf(unfed)).isFalse();
    assertThat(stopped.withLatch(Latch.found(after(2))).owesReclaimOf(unfed)).isTrue();
    assertThat(fed.owesReclaimOf(unfed)).isTrue();
  }

  private void settle(String settings, long seconds) {
    route = route(settings);
    settle(seconds, false);
  }

  private void settle(long seconds, boolean drained) {
    take(Rules.reconcile(route, state, route.split().share(), drained, after(seconds)));
  }

  private void pass(long seconds) {
    judge(judgement(seconds, Side.CANDIDATE, Verdict.PASS, true, true));
  }

  private void judge(Judgement judgement) {
    Latch latch = Rules.latchFor(judgement, () -> !judgement.legacyAlive());
    take(
        latch == null
            ? Rules.judged(route, state, route.split().share(), judgement)
            : Rules.latch(state, latch));
    take(Rules.reconcile(route, state, route.split().share(), false, judgement.at()));
  }

  private PlanRules.Outlook outlook(Judgement judgement, long seconds) {
    return PlanRules.outlook(route.plan(), state, route.split().share(), judgement, after(seconds));
  }

  private void take(StateChange move) {
    state = move.state();
    move.entries().forEach(entry -> causes.add(entry.cause()));
  }

  private void assertSplit(int share, int mirror) {
    assertThat(List.of(state.share(), state.mirror()))
        .containsExactly(percent(share), percent(mirror));
  }
}
