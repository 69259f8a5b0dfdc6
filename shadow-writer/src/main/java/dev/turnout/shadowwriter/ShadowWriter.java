package dev.turnout.shadowwriter;

import dev.turnout.common.Scheduler;
import dev.turnout.config.Config;
import dev.turnout.config.Retention;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.shadowwriter.files.OutcomeFiles;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.MirroredMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Stores evidence on its own threads while the router runs. No method that the router calls waits
 * for the store or fails when the store does.
 */
public final class ShadowWriter implements AutoCloseable {
  private static final long LEDGER_BYTES = 32 << 20;
  private static final long KEPT_COPIES_BYTES = 1 << 30;
  private static final Duration FLUSH = Duration.ofMillis(400);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  private final Store store;
  private final Supplier<Config> config;
  private final Ledger ledger;
  private final CopyBuffer copies;
  private final Scheduler tasks = new Scheduler();
  private final Map<String, Supplier<Instant>> recordedUntil = new ConcurrentHashMap<>();
  private final Map<String, Instant> storedUntil = new ConcurrentHashMap<>();
  private final Set<String> routesRead = ConcurrentHashMap.newKeySet();

  private ShadowWriter(Store store, Supplier<Config> config) {
    this.store = store;
    this.config = config;
    this.ledger = new Ledger(store, LEDGER_BYTES);
    this.copies = new CopyBuffer(store);
  }

  /** The configuration is asked for each time, so that reloads apply. */
  public static ShadowWriter start(Store store, Supplier<Config> config) {
    ShadowWriter writer = new ShadowWriter(store, config);
    writer.tasks.every(FLUSH, "storing of the ledger", writer::storeLedger);
    writer.tasks.every(FLUSH, "storing of copies", writer.copies::writeSome);
    writer.tasks.every(POLL_INTERVAL, "search for new routes", writer::startReadingOutcomes);
    writer.tasks.every(Duration.ofMinutes(1), "expiry of evidence", writer::expire);
    // This task reads the size of every kept copy, so it runs rarely.
    writer.tasks.every(
        Duration.ofMinutes(10),
        "trimming of copies",
        () -> store.copies().trimQueued(KEPT_COPIES_BYTES));
    return writer;
  }

  /** Adds the messages or copies that their destinations confirmed to the ledger. */
  public void record(String route, Instant at, List<RoutedMessage> routed) {
    RouteConfig now = config.get().routes().get(route);
    ledger.record(
        route,
        at,
        now == null || now.hash() == null ? routed : routed.stream().map(now::stored).toList());
  }

  /**
   * Starts tracking how much of a route's ledger is stored. Call before the route sends anything.
   *
   * @param until says up to when the route has given {@link #record} all that it sent
   */
  public void follow(String route, Supplier<Instant> until) {
    storedUntil.put(route, until.get());
    recordedUntil.put(route, until);
  }

  /** For each route that it follows, the time up to which the ledger is in the store. */
  public Map<String, Instant> ledgerStoredUntil() {
    return Map.copyOf(storedUntil);
  }

  public void skipped(String route, String cause, long copies) {
    ledger.skipped(route, cause, copies);
  }

  /** Keeps a copy that went to a shadow queue, if there is room, for replays and fixtures. */
  public void keep(String route, MirroredMessage copy) {
    copies.offer(route, copy);
  }

  /** Takes a reading now and every two seconds, or up to five among many routes, until closed. */
  public void watch(QueueSampler sampler) {
    long pause = Math.min(5000, Math.max(2000, 50L * config.get().routes().size()));
    // The jitter keeps many routes from all needing a thread at the same moment.
    Duration own = Duration.ofMillis(pause - ThreadLocalRandom.current().nextInt(200));
    tasks.every(own, "reading of queues", sampler::sample);
  }

  /** Stores what has been recorded so far, or throws {@link StoreException}. */
  public void flush() {
    ledger.flush();
    copies.writeAll();
  }

  private void storeLedger() {
    Map<String, Instant> reached = new HashMap<>();
    recordedUntil.forEach((route, until) -> reached.put(route, until.get()));
    ledger.flush();
    storedUntil.putAll(reached);
  }

  /** Starts a task for each new route, so that no route waits for another's files. */
  private void startReadingOutcomes() {
    for (RouteConfig route : config.get().routes().values()) {
      String name = route.name();
      if (route.sides().values().stream().anyMatch(side -> !side.outcomes().isEmpty())
          && routesRead.add(name)) {
        tasks.every(
            POLL_INTERVAL, "reading of route " + name + "'s outcomes", () -> readOutcomes(name));
      }
    }
  }

  private void readOutcomes(String name) {
    Config now = config.get();
    RouteConfig route = now.routes().get(name);
    if (route != null) {
      new OutcomeFiles(store, now).read(route);
    }
  }

  private void expire() {
    Retention retention = config.get().retention();
    Instant now = store.now();
    store.expire(now.minus(retention.evidence()), now.minus(retention.copies()));
  }

  @Override
  public void close() {
    tasks.close();
    try {
      flush();
    } catch (StoreException e) {
      LoggerFactory.getLogger(ShadowWriter.class)
          .warn("The last evidence was not stored. {}", e.getMessage());
    }
  }
}
