package dev.turnout.rollout.control;

import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.rollout.alerts.LegacyHealth;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the guard on the current step every {@code abort.every}, and acts on the verdict. */
public final class GuardRunner {
  private static final Logger LOG = LoggerFactory.getLogger(GuardRunner.class);

  private final RouteContext context;
  private final RouteController controller;
  private final Guard guard;
  private final VerdictGauge gauge;
  private final Stopwatch sinceJudged = new Stopwatch();
  private volatile @Nullable Verdict verdict;

  public GuardRunner(RouteContext context, MeterRegistry meters) {
    this.context = context;
    controller = context.controller();
    guard = new Guard(context.store());
    gauge = new VerdictGauge(controller.name(), meters);
  }

  /** Brings the metric up to date. On the lease holder, a latch counts as an abort. */
  public synchronized void showVerdict() {
    boolean latched = controller.holdsLease() && controller.view().state().latch() != null;
    gauge.show(latched ? Verdict.ABORT : verdict);
  }

  public boolean isDue() {
    RouteController.View view = controller.view();
    return stepToJudge(view) == null
        ? verdict != null
        : !sinceJudged.isUnder(view.route().abort().every());
  }

  private RolloutState.@Nullable StoredStep stepToJudge(RouteController.View view) {
    return controller.holdsLease() ? view.state().stepToJudge() : null;
  }

  public void run() {
    RouteController.View view = controller.view();
    RolloutState.StoredStep step = stepToJudge(view);
    if (step == null) {
      verdict = null;
    } else {
      sinceJudged.start();
      try {
        act(step, guard.judge(view.route(), step.asStep(), controller.now()));
      } catch (RuntimeException e) {
        verdict = verdict == Verdict.ABORT ? verdict : Verdict.INCONCLUSIVE;
        throw e;
      }
    }
  }

  private void act(RolloutState.StoredStep step, Judgement judgement) {
    RouteController.View view = controller.view();
    RolloutState state = view.state();
    if (!step.equals(state.step())) {
      return;
    }
    verdict = judgement.verdict();
    showVerdict();
    Latch latch =
        Rules.latchFor(
            judgement, () -> LegacyHealth.isDead(view.route(), context.store(), judgement));
    if (latch == null) {
      // Messages held for a broken candidate queue leave no evidence, so the plan must not advance.
      Percent cap = view.replicas().isAnyBlocked() ? state.share() : view.cap();
      StateChange change =
          controller.apply(state, Rules.judged(view.route(), state, cap, judgement));
      Latch freeze = change.state().freeze();
      if (change.hasCause(Rules.FREEZE) && freeze != null) {
        context.alerts().send(view.route(), Rules.FREEZE, freeze.text(), freeze.evidence());
      }
    } else if (state.latch() == null) {
      controller.latch(latch);
      LOG.error("Route {} aborts: {}", new LoggedRoute(controller.name()), latch.text());
      context.alerts().send(view.route(), Latch.ABORT, latch.text(), latch.evidence());
    }
    context.repository().saveJudgement(controller.name(), step.asStep(), judgement);
  }
}
