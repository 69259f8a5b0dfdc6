package dev.turnout.rollout;

import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.store.Store;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Simulates a route's rollout with no router, one judgement at a time. On a store whose clock is
 * moved by hand, days pass in seconds. Every handover succeeds at once.
 */
public final class Rehearsal {
  /** {@code judgement} is null when there was nothing to judge. */
  public record Position(
      Percent share,
      Percent mirror,
      boolean latched,
      boolean frozen,
      @Nullable Judgement judgement) {}

  private final Store store;
  private final Guard guard;
  private final Notebook notebook;

  public Rehearsal(Store store, Guard guard) {
    this.store = store;
    this.guard = guard;
    notebook = new Notebook(store);
  }

  /** Does what the route's lease holder would do now. */
  public Position advance(RouteConfig route) {
    Instant now = notebook.now();
    State state = notebook.state(route.name());
    State.Settled step = state.stepToJudge();
    Judgement judgement = step == null ? null : guard.judge(route, step.asStep(), now);
    Percent cap = route.split().share();
    if (judgement != null) {
      Latch latch = Rules.latchFor(judgement, () -> LegacyQueue.isDead(route, store, judgement));
      Move move =
          latch == null ? Rules.judged(route, state, cap, judgement) : Rules.latch(state, latch);
      state = store(route, state, move);
    }
    do {
      state = store(route, state, Rules.settle(route, state, cap, true, now));
    } while (state.pause() != null);
    return new Position(
        state.share(), state.mirror(), state.latch() != null, state.freeze() != null, judgement);
  }

  private State store(RouteConfig route, State state, Move move) {
    return move.state().equals(state) ? state : notebook.edit(route.name(), same -> move).state();
  }
}
