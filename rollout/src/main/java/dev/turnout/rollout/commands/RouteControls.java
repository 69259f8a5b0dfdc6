package dev.turnout.rollout.commands;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.rollout.state.Actor;
import dev.turnout.rollout.state.BrokerLatchCopy;
import dev.turnout.rollout.state.LatchMark;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.rollout.state.TargetSplit;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.HistoryEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resumes a route, and reads which routes and splits run. Fails with {@link StoreException}. */
public final class RouteControls {
  /**
   * @param changed false when the route already was as asked
   * @param warning what the operator should know at once
   */
  public record Result(String route, boolean latched, boolean changed, @Nullable String warning) {}

  private final Store store;
  private final RolloutRepository repository;

  public RouteControls(Store store) {
    this.store = store;
    repository = new RolloutRepository(store);
  }

  /**
   * Clears the latch, first in the broker, since routers would copy it from there to the store.
   *
   * @throws BrokerException when the broker may hold a latch that was not cleared
   */
  public Result resume(RouteConfig route, Actor actor) {
    RolloutState before = repository.state(route.name());
    LatchMark mark = LatchMark.NONE;
    String warning = null;
    boolean inBroker = false;
    try (Broker broker = route.broker().open()) {
      BrokerLatchCopy copy = BrokerLatchCopy.of(route, broker);
      if (copy != null) {
        mark = copy.read();
        if (mark.held() || before.latch() != null) {
          // Routers obey the broker's copy, so a store that takes no writes must fail before this.
          repository.saveBrokerMark(route.name(), mark);
          copy.write(mark.resuming(before.latch()));
          inBroker = true;
        }
      }
    } catch (BrokerException e) {
      // A login that may not use the broker's copy must still be able to resume.
      if (mark.held() || !e.isDenied()) {
        throw new BrokerException(e.getMessage() + " Nothing is resumed.", e);
      }
      warning = "Only the store was cleared. " + e.getMessage();
    }
    LatchMark cleared = mark.resuming(before.latch());
    boolean changed = mark.held() || before.latch() != null || before.freeze() != null;
    try {
      StateChange change =
          repository.edit(
              route.name(),
              state ->
                  state.latch() == null || cleared.clears(state.latch())
                      ? Rules.resume(state, repository.now(), actor.did("resumed"))
                      : StateChange.to(state));
      if (changed && change.entries().isEmpty()) {
        // A router that read the broker's copy was quicker, and does not know who resumed.
        record(route, "note", "resumed", actor);
      }
    } catch (StoreException e) {
      if (!inBroker) {
        throw e;
      }
      warning = "Only the broker has the resume for now. " + e.getMessage();
    }
    return new Result(route.name(), false, changed, warning);
  }

  /**
   * Adds what somebody did to the route's history.
   *
   * @param cause one word for programs, such as {@code replay}
   * @param what such as "replayed 3 dead letters to the legacy side"
   */
  public void record(RouteConfig route, String cause, String what, Actor actor) {
    Split split = split(route);
    store
        .history()
        .add(
            new HistoryEntry(
                repository.now(),
                route.name(),
                split.share().value(),
                split.mirror().value(),
                cause,
                actor.did(what),
                false));
  }

  /** The routes that have a living router on this store, in order. */
  public List<String> runningRoutes() {
    return new Replicas(store.heartbeats().within(Replicas.SILENCE))
        .live().stream().map(Heartbeat::route).distinct().sorted().toList();
  }

  /** The split that routers have, or would have if they ran. */
  public Split split(RouteConfig route) {
    RolloutState state = repository.state(route.name());
    TargetSplit target =
        TargetSplit.of(route, state, Replicas.read(store).apply(route.name()).lowest());
    return route.split().withShare(target.share().min(state.share())).withMirror(target.mirror());
  }
}
