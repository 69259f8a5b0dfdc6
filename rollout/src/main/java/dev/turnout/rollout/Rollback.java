package dev.turnout.rollout;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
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
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration LOOK_EVERY = Duration.ofMillis(50);

  /** Time for a router to read the latch and finish its sends; also the gap between depth reads. */
  private static final Duration MOMENT = Duration.ofMillis(500);

  private record Shared(Broker broker, BrokerCopy copy, Duration readEvery) {}

  private final Store store;
  private final Notebook notebook;
  private final String route;
  private final @Nullable Broker broker;
  private final @Nullable Shared shared;
  private final Stopwatch sinceShared = new Stopwatch();
  private @Nullable State stored;
  private boolean inBroker;

  public Rollback(Store store, Config config, RouteConfig route) {
    this.store = store;
    this.route = route.name();
    notebook = new Notebook(store);
    broker = route.broker().open();
    BrokerCopy copy = BrokerCopy.of(route, broker);
    shared = copy == null ? null : new Shared(broker, copy, copy.readEvery(config));
  }

  /** For when the file does not load. The route's routers then write the broker's copy. */
  public Rollback(Store store, String route) {
    this.store = store;
    this.route = route;
    notebook = new Notebook(store);
    broker = null;
    shared = null;
  }

  /**
   * @param by such as "by command"
   * @throws StoreException when neither copy could be written
   */
  public Controls.Result make(String by, @Nullable String reason) {
    String why = reason == null ? "" : reason.replaceAll("\\p{Cc}+", " ").strip();
    String text = "rolled back " + by + (why.isEmpty() ? "" : ": " + why);
    List<String> warnings = new ArrayList<>();
    Latch latch;
    boolean changed;
    try {
      latch = new Latch(store.now(), Latch.ROLLBACK, text, List.of());
      changed = store(latch);
    } catch (StoreException down) {
      try {
        changed = share(Latch.found(notebook.now()));
      } catch (BrokerException e) {
        throw new StoreException(down.getMessage() + " " + e.getMessage(), down);
      }
      if (!inBroker) {
        throw down;
      }
      return new Controls.Result(
          route, true, changed, "Only the broker has the rollback for now. " + down.getMessage());
    }
    try {
      share(latch);
    } catch (BrokerException e) {
      warnings.add("Only the store has the rollback. " + e.getMessage());
    }
    warnings.addAll(doubts());
    return new Controls.Result(
        route, true, changed, warnings.isEmpty() ? null : String.join(" ", warnings));
  }

  private boolean store(Latch latch) {
    Move move = notebook.edit(route, state -> Rules.rollback(state, latch));
    stored = move.state();
    return !move.entries().isEmpty();
  }

  /** Writes the broker's copy, and returns whether the broker held no latch before. */
  private boolean share(Latch latch) {
    if (shared == null) {
      return false;
    }
    Mark before = shared.copy().read();
    shared.copy().write(before.holding(latch));
    inBroker = true;
    sinceShared.start();
    return !before.held();
  }

  private List<String> doubts() {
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
              && notebook.judgement(route, stored).filter(last -> !last.legacyAlive()).isPresent()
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
    return awaitRouters(PATIENCE, time -> LockSupport.parkNanos(time.toNanos()));
  }

  @Nullable String awaitRouters(Duration patience, Consumer<Duration> sleep) {
    String doubt = stored == null ? null : awaitOwnRouters(stored, patience, sleep);
    if (doubt != null || shared == null || !inBroker) {
      return doubt;
    }
    while (sinceShared.isUnder(shared.readEvery().plus(MOMENT))) {
      sleep.accept(LOOK_EVERY);
    }
    Stopwatch waiting = Stopwatch.started();
    while (grows(shared, sleep)) {
      if (waiting.isOver(patience)) {
        return "The queue %s keeps growing. Stop what writes to it: a router that cannot read the broker's copy, or the application."
            .formatted(shared.copy().candidate().name());
      }
    }
    return null;
  }

  private @Nullable String awaitOwnRouters(
      State state, Duration patience, Consumer<Duration> sleep) {
    Stopwatch waiting = Stopwatch.started();
    Replicas replicas;
    try {
      replicas = Replicas.read(store).apply(route);
      while (replicas.hasLiveSender()) {
        if (waiting.isOver(patience)) {
          return "A router still gives the candidate messages; `turnout status` shows it.";
        }
        sleep.accept(LOOK_EVERY);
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
    return shared != null && state.step() == null && replicas.live().isEmpty()
        ? "No router has ever run the route on this store, so its routers may use another."
        : null;
  }

  private static boolean grows(Shared shared, Consumer<Duration> sleep) {
    try {
      Long before = shared.broker().probe(shared.copy().candidate()).total();
      sleep.accept(MOMENT);
      Long after = shared.broker().probe(shared.copy().candidate()).total();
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
