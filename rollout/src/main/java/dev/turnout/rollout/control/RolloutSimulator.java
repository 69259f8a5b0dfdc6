package dev.turnout.rollout.control;

import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.alerts.LegacyHealth;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.store.Store;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Simulates a route's rollout with no router, one judgement at a time. On a store whose clock is
 * moved by hand, days pass in seconds. Every handover succeeds at once.
 */
public final class RolloutSimulator {
  /** {@code judgement} is null when there was nothing to judge. */
  public record Position(
      Percent share,
      Percent mirror,
      boolean latched,
      boolean frozen,
      @Nullable Judgement judgement) {}

  private final Store store;
  private final Guard guard;
  private final RolloutRepository repository;

  public RolloutSimulator(Store store, Guard guard) {
    this.store = store;
    this.guard = guard;
    repository = new RolloutRepository(store);
  }

  /** Does what the route's lease holder would do now. */
  public Position advance(RouteConfig route) {
    Instant now = repository.now();
    RolloutState state = repository.state(route.name());
    RolloutState.StoredStep step = state.stepToJudge();
    Judgement judgement = step == null ? null : guard.judge(route, step.asStep(), now);
    Percent cap = route.split().share();
    if (judgement != null) {
      Latch latch = Rules.latchFor(judgement, () -> LegacyHealth.isDead(route, store, judgement));
      StateChange change =
          latch == null ? Rules.judged(route, state, cap, judgement) : Rules.latch(state, latch);
      state = store(route, state, change);
    }
    do {
      state = store(route, state, Rules.reconcile(route, state, cap, true, now));
    } while (state.pause() != null);
    return new Position(
        state.share(), state.mirror(), state.latch() != null, state.freeze() != null, judgement);
  }

  private RolloutState store(RouteConfig route, RolloutState state, StateChange change) {
    return change.state().equals(state)
        ? state
        : repository.edit(route.name(), same -> change).state();
  }
}
