package dev.turnout.rollout.control;

import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.rollout.alerts.AlertSender;
import dev.turnout.rollout.alerts.LegacyHealth;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.store.Store;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the guard on the current step every {@code abort.every}, and acts on the verdict. */
public final class GuardRunner implements RouteTask {
  private static final Logger LOG = LoggerFactory.getLogger(GuardRunner.class);

  private final RouteController controller;
  private final Store store;
  private final Guard guard;
  private final RolloutRepository repository;
  private final AlertSender alerts;
  private final Stopwatch sinceJudged = new Stopwatch();
  private volatile @Nullable Verdict verdict;

  public GuardRunner(
      RouteController controller, Store store, RolloutRepository repository, AlertSender alerts) {
    this.controller = controller;
    this.store = store;
    guard = new Guard(store);
    this.repository = repository;
    this.alerts = alerts;
  }

  /** Null if this router lacks the lease or has nothing to judge. A latch counts as an abort. */
  public @Nullable Verdict verdict() {
    return controller.holdsLease() && controller.view().state().latch() != null
        ? Verdict.ABORT
        : verdict;
  }

  @Override
  public boolean isDue() {
    RouteController.View view = controller.view();
    return stepToJudge(view) == null
        ? verdict != null
        : !sinceJudged.isUnder(view.route().abort().every());
  }

  private RolloutState.@Nullable StoredStep stepToJudge(RouteController.View view) {
    return controller.holdsLease() ? view.state().stepToJudge() : null;
  }

  @Override
  public void run() {
    RouteController.View view = controller.view();
    RolloutState.StoredStep step = stepToJudge(view);
    if (step == null) {
      verdict = null;
    } else {
      sinceJudged.start();
      try {
        act(step, guard.judge(view.route(), step.asStep(), repository.now()));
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
    Latch latch =
        Rules.latchFor(judgement, () -> LegacyHealth.isDead(view.route(), store, judgement));
    if (latch == null) {
      // Messages held for a broken candidate queue leave no evidence, so the plan must not advance.
      Percent cap = view.replicas().isAnyBlocked() ? state.share() : view.cap();
      StateChange change =
          controller.apply(state, Rules.judged(view.route(), state, cap, judgement));
      Latch freeze = change.state().freeze();
      if (change.hasCause(Rules.FREEZE) && freeze != null) {
        alerts.send(view.route(), Rules.FREEZE, freeze.text(), freeze.evidence());
      }
    } else if (state.latch() == null) {
      controller.latch(latch);
      LOG.error("Route {} aborts: {}", controller.name(), latch.text());
      alerts.send(view.route(), Latch.ABORT, latch.text(), latch.evidence());
    }
    repository.saveJudgement(controller.name(), step.asStep(), judgement);
  }
}
