package dev.turnout.rollout.commands;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.state.Actor;
import dev.turnout.rollout.state.BrokerLatchCopy;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.LatchMark;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A manual rollback: writes the latch to the store and the broker, and waits for the routers. */
public final class Rollback implements AutoCloseable {
  private static final Duration FOLLOW_WITHIN = Duration.ofSeconds(10);
  private static final Duration POLL_EVERY = Duration.ofMillis(50);

  /** Time for a router to read the latch and finish its sends; also the gap between depth reads. */
  private static final Duration MOMENT = Duration.ofMillis(500);

  private record BrokerAccess(Broker broker, BrokerLatchCopy copy, Duration readEvery) {}

  private final Store store;
  private final RolloutRepository repository;
  private final String route;
  private final @Nullable Broker broker;
  private final @Nullable BrokerAccess access;
  private final Stopwatch sinceWritten = new Stopwatch();
  private @Nullable RolloutState stored;
  private boolean inBroker;

  public Rollback(Store store, Config config, RouteConfig route) {
    this.store = store;
    this.route = route.name();
    repository = new RolloutRepository(store);
    broker = route.broker().open();
    BrokerLatchCopy copy = BrokerLatchCopy.of(route, broker);
    access = copy == null ? null : new BrokerAccess(broker, copy, copy.readEvery(config));
  }

  /** For when the file does not load. The route's routers then write the broker's copy. */
  public Rollback(Store store, String route) {
    this.store = store;
    this.route = route;
    repository = new RolloutRepository(store);
    broker = null;
    access = null;
  }

  /** Fails with {@link StoreException} when neither copy could be written. */
  public RouteControls.Result make(Actor actor) {
    String text = actor.did("rolled back");
    List<String> warnings = new ArrayList<>();
    Latch latch;
    boolean changed;
    try {
      latch = new Latch(store.now(), Latch.ROLLBACK, text, List.of());
      StateChange change = repository.edit(route, state -> Rules.rollback(state, latch));
      stored = change.state();
      changed = change.hasCause(Latch.ROLLBACK);
    } catch (StoreException down) {
      try {
        changed = writeToBroker(Latch.found(repository.now()));
      } catch (BrokerException e) {
        throw new StoreException(down.getMessage() + " " + e.getMessage(), down);
      }
      if (!inBroker) {
        throw down;
      }
      return new RouteControls.Result(
          route, true, changed, "Only the broker has the rollback for now. " + down.getMessage());
    }
    try {
      writeToBroker(latch);
    } catch (BrokerException e) {
      warnings.add("Only the store has the rollback. " + e.getMessage());
    }
    if (broker == null && !awaitRoutersCopy()) {
      warnings.add("Only the store has the rollback. No router has copied it to the broker.");
    }
    warnings.addAll(routerWarnings());
    return new RouteControls.Result(
        route, true, changed, warnings.isEmpty() ? null : String.join(" ", warnings));
  }

  /** Writes the broker's copy, and returns whether the broker held no latch before. */
  private boolean writeToBroker(Latch latch) {
    if (access == null) {
      return false;
    }
    LatchMark before = access.copy().read();
    access.copy().write(before.holding(latch));
    inBroker = true;
    sinceWritten.start();
    return !before.held();
  }

  /**
   * Without the file only a router can reach the broker, and until it has, a lost store would lose
   * the rollback.
   */
  private boolean awaitRoutersCopy() {
    Stopwatch waiting = Stopwatch.started();
    try {
      boolean hasCandidate =
          Replicas.read(store).apply(route).live().stream()
              .anyMatch(beat -> beat.breakers().containsKey(Side.CANDIDATE));
      while (hasCandidate && !repository.isLatchInBroker(route)) {
        if (waiting.isOver(FOLLOW_WITHIN)) {
          return false;
        }
        LockSupport.parkNanos(POLL_EVERY.toNanos());
      }
      return true;
    } catch (StoreException unknown) {
      return false;
    }
  }

  private List<String> routerWarnings() {
    try {
      Replicas replicas = Replicas.read(store).apply(route);
      if (replicas.live().isEmpty()) {
        return List.of(
            "No router is running on this store. "
                + (inBroker
                    ? "Any other follows the broker's copy."
                    : "One that starts on it will follow."));
      }
      return stored != null
              && repository.judgement(route, stored).filter(last -> !last.legacyAlive()).isPresent()
          ? List.of(
              "Legacy shows no sign of life: no consumer, no draining queue and no recent outcome. Check that its workers run.")
          : List.of();
    } catch (StoreException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Waits until this store's routers report share 0, and any other has had the time to read the
   * broker's copy. Then the candidate's queue must stop growing.
   *
   * @return why the candidate may still be getting messages; null if nothing suggests that
   */
  public @Nullable String awaitRouters() {
    return awaitRouters(FOLLOW_WITHIN, time -> LockSupport.parkNanos(time.toNanos()));
  }

  public @Nullable String awaitRouters(Duration patience, Consumer<Duration> sleep) {
    String doubt = stored == null ? null : awaitOwnRouters(stored, patience, sleep);
    if (doubt != null || access == null || !inBroker) {
      return doubt;
    }
    while (sinceWritten.isUnder(access.readEvery().plus(MOMENT))) {
      sleep.accept(POLL_EVERY);
    }
    Stopwatch waiting = Stopwatch.started();
    while (grows(access, sleep)) {
      if (waiting.isOver(patience)) {
        return "The queue %s keeps growing. Stop what writes to it: a router that cannot read the broker's copy, or the application."
            .formatted(access.copy().candidate().name());
      }
    }
    return null;
  }

  private @Nullable String awaitOwnRouters(
      RolloutState state, Duration patience, Consumer<Duration> sleep) {
    Stopwatch waiting = Stopwatch.started();
    Replicas replicas;
    try {
      replicas = Replicas.read(store).apply(route);
      while (replicas.hasLiveSender()) {
        if (waiting.isOver(patience)) {
          return "A router still gives the candidate messages; `turnout status` shows it.";
        }
        sleep.accept(POLL_EVERY);
        replicas = Replicas.read(store).apply(route);
      }
    } catch (StoreException e) {
      return inBroker ? null : "Whether the routers have followed is unknown. " + e.getMessage();
    }
    if (inBroker) {
      return null;
    }
    if (replicas.hasSilentSender()) {
      return "A router fell silent within the last 10 minutes without stopping. If it still runs, it may miss the rollback.";
    }
    return access != null && state.step() == null && replicas.live().isEmpty()
        ? "No router has ever run the route on this store, so its routers may use another."
        : null;
  }

  private static boolean grows(BrokerAccess access, Consumer<Duration> sleep) {
    try {
      Long before = access.broker().probe(access.copy().candidate()).total();
      sleep.accept(MOMENT);
      Long after = access.broker().probe(access.copy().candidate()).total();
      return before != null && after != null && after > before;
    } catch (BrokerException unknown) {
      // A missing or broken queue is a common reason to roll back.
      return false;
    }
  }

  @Override
  public void close() {
    if (broker != null) {
      broker.close();
    }
  }
}
