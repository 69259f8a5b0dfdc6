package dev.turnout.rollout;

import dev.turnout.brokers.Stopwatch;
import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.store.Store;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the guard on the current step every {@code abort.every}, and acts on the verdict. */
final class Sentry implements Duty {
  private static final Logger LOG = LoggerFactory.getLogger(Sentry.class);

  private final Pilot pilot;
  private final Store store;
  private final Guard guard;
  private final Notebook notebook;
  private final Alerts alerts;
  private final Stopwatch sinceJudged = new Stopwatch();
  private volatile @Nullable Verdict verdict;

  Sentry(Pilot pilot, Store store, Notebook notebook, Alerts alerts) {
    this.pilot = pilot;
    this.store = store;
    guard = new Guard(store);
    this.notebook = notebook;
    this.alerts = alerts;
  }

  /** Null if this router lacks the lease or has nothing to judge. A latch counts as an abort. */
  @Nullable Verdict verdict() {
    return pilot.leads() && pilot.view().state().latch() != null ? Verdict.ABORT : verdict;
  }

  @Override
  public boolean isDue() {
    Pilot.View view = pilot.view();
    return stepToJudge(view) == null
        ? verdict != null
        : !sinceJudged.isUnder(view.route().abort().every());
  }

  private State.@Nullable Settled stepToJudge(Pilot.View view) {
    return pilot.leads() ? view.state().stepToJudge() : null;
  }

  @Override
  public void run() {
    Pilot.View view = pilot.view();
    State.Settled step = stepToJudge(view);
    if (step == null) {
      verdict = null;
    } else {
      sinceJudged.start();
      try {
        act(step, guard.judge(view.route(), step.asStep(), notebook.now()));
      } catch (RuntimeException e) {
        verdict = verdict == Verdict.ABORT ? verdict : Verdict.INCONCLUSIVE;
        throw e;
      }
    }
  }

  private void act(State.Settled step, Judgement judgement) {
    Pilot.View view = pilot.view();
    State state = view.state();
    if (!step.equals(state.step())) {
      return;
    }
    verdict = judgement.verdict();
    Latch latch =
        Rules.latchFor(judgement, () -> LegacyQueue.isDead(view.route(), store, judgement));
    if (latch == null) {
      // Messages held for a broken candidate queue leave no evidence, so the plan must not advance.
      Percent cap = view.replicas().isAnyBlocked() ? state.share() : view.cap();
      Move move = pilot.apply(state, Rules.judged(view.route(), state, cap, judgement));
      Latch freeze = move.state().freeze();
      if (move.says(Rules.FREEZE) && freeze != null) {
        alerts.send(view.route(), Rules.FREEZE, freeze.text(), freeze.evidence());
      }
    } else if (state.latch() == null) {
      pilot.latch(latch);
      LOG.error("Route {} aborts: {}", pilot.name(), latch.text());
      alerts.send(view.route(), Latch.ABORT, latch.text(), latch.evidence());
    }
    notebook.judged(pilot.name(), step.asStep(), judgement);
  }
}
