package dev.turnout.rollout;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.comparator.NightlyReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Config;
import dev.turnout.config.Reload;
import dev.turnout.router.RouteVerticle;
import dev.turnout.shadowwriter.Chores;
import dev.turnout.store.Heartbeat;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The control loop of one process: it keeps every route on the split that it should have. */
public final class Rollout implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Rollout.class);
  private static final Duration QUICKLY = Duration.ofMillis(100);
  private static final Duration OFTEN = Duration.ofMillis(200);
  private static final Duration BEAT = Duration.ofSeconds(1);

  private final Store store;
  private final Supplier<Config> config;
  private final Supplier<Map<String, Instant>> ledgerStoredUntil;
  private final MeterRegistry meters;
  private final Notebook notebook;
  private final Journal journal;
  private final Alerts alerts;
  private final Contact contact = new Contact();
  private final Chores chores = new Chores();
  private final Duties duties = new Duties();
  private final Stopwatch sinceSteered = new Stopwatch();
  private final List<Pilot> pilots = new CopyOnWriteArrayList<>();
  private final List<Recovery> recoveries = new CopyOnWriteArrayList<>();
  private final Stopwatch sinceBeat = new Stopwatch();
  private List<Heartbeat> beaten = List.of();
  private boolean closed;
  private volatile @Nullable String fileProblem;

  /** {@code ledgerStoredUntil} gives each route's ledger progress, for the heartbeats. */
  public Rollout(
      Store store,
      Supplier<Config> config,
      Supplier<Map<String, Instant>> ledgerStoredUntil,
      MeterRegistry meters) {
    this.ledgerStoredUntil = ledgerStoredUntil;
    this.store = store;
    this.config = config;
    this.meters = meters;
    notebook = new Notebook(store);
    journal = new Journal(store);
    alerts = new Alerts(config, store.clock());
    Gauge.builder("turnout.store.up", () -> contact.isInTouch() ? 1 : 0)
        .description("1 while this router can read and write the store")
        .register(meters);
    Gauge.builder("turnout.config.rejected", () -> fileProblem == null ? 0 : 1)
        .description("1 while the last edit of the file is not in force")
        .register(meters);
    chores.every(QUICKLY, "heartbeat", () -> inStore(this::beat));
    chores.every(OFTEN, "reading of the store", () -> inStore(this::follow));
    chores.every(QUICKLY, "steering", this::tick);
    chores.every(OFTEN, "history", journal::flush);
    chores.every(OFTEN, "webhook", alerts::deliver);
    NightlyReport nightly = new NightlyReport(store);
    Stopwatch sinceLook = new Stopwatch();
    chores.every(
        OFTEN,
        "nightly report",
        () -> {
          if (leads() && sinceLook.lap(Duration.ofMinutes(1))) {
            nightly.writeIfDue(config.get(), store.clock().instant());
          }
        });
  }

  /** Puts a route under this loop's control. */
  public void add(RouteVerticle verticle, RouteAccess access) {
    Pilot pilot = new Pilot(verticle, contact, notebook);

    Broker broker = access.broker();
    Recovery recovery = new Recovery(pilot, contact, broker, store, journal);
    Sentry sentry = new Sentry(pilot, store, notebook, alerts);
    LegacyWatch legacy = new LegacyWatch(pilot, store, journal, alerts);
    String route = " of route " + pilot.name();
    BrokerCopy copy = BrokerCopy.of(verticle.route(), broker);
    if (copy != null) {
      duties.add("latch" + route, new LatchKeeper(pilot, contact, broker, copy, config));
    }
    duties.add(
        "step" + route, new Stepper(pilot, contact, broker, recovery, journal, alerts, meters));
    duties.add("guard" + route, sentry);
    duties.add("watch on legacy" + route, legacy);
    duties.add(
        "watch on the source" + route,
        new SourceWatch(pilot, contact.router(), broker, store, journal, alerts));
    duties.add("reclaim" + route, recovery);
    duties.add("note of the reclaim" + route, new ReclaimNote(pilot, recovery, notebook));
    duties.add(
        "dead-letter alert" + route, new DeadLetterWatch(pilot, access, store, journal, alerts));
    flag(pilot, "latched", "is rolled back", () -> pilot.view().state().latch() != null);
    flag(
        pilot,
        "frozen",
        "has an abort that was not rolled back",
        () -> pilot.view().state().freeze() != null);
    flag(pilot, "legacy.stalled", "is rolled back and legacy takes nothing", legacy::isStalled);
    flag(pilot, "lease.held", "is judged by this router", pilot::leads);
    for (Verdict verdict : Verdict.values()) {
      flag(
          pilot,
          "verdict",
          "has this verdict here",
          () -> sentry.verdict() == verdict,
          "verdict",
          verdict.label());
    }
    recoveries.add(recovery);
    pilots.add(pilot);
  }

  private void flag(
      Pilot pilot, String name, String meaning, BooleanSupplier raised, String... tags) {
    Gauge.builder("turnout." + name, () -> raised.getAsBoolean() ? 1 : 0)
        .description("1 while the route " + meaning)
        .tag("route", pilot.name())
        .tags(tags)
        .register(meters);
  }

  private void tick() {
    // Each read of the store updates the routes too. Without reads, timeouts must still apply.
    if (!sinceSteered.isUnder(OFTEN.plus(QUICKLY))) {
      steer();
    }
    duties.startSome();
  }

  /** Applies the routes' current settings. A lower share is in force on return. */
  public void steer() {
    pilots.forEach(Pilot::steer);
    sinceSteered.start();
  }

  /** Reports an edit of the file in the log, the history and the status. */
  public void reloaded(Reload reload) {
    if (reload instanceof Reload.Rejected rejected) {
      fileProblem = "the last edit is not in force: " + rejected.problem();
      LOG.error("The edit is not in force, apart from any lower share: {}", rejected.problem());
    } else if (fileProblem != null) {
      fileProblem = null;
      LOG.info("The file is in force again");
    }
    for (Pilot pilot : pilots) {
      String text =
          reload.changes().stream()
              .filter(change -> change.route() == null || change.route().equals(pilot.name()))
              .map(Reload.Change::text)
              .collect(Collectors.joining("; "));
      if (!text.isEmpty()) {
        journal.add(pilot, "reload", text);
      }
    }
  }

  /** One router writes the report of all routes: the holder of the first one's lease. */
  private boolean leads() {
    return pilots.stream().min(Comparator.comparing(Pilot::name)).filter(Pilot::leads).isPresent();
  }

  private void inStore(Runnable work) {
    try {
      work.run();
    } catch (StoreException e) {
      contact.failed();
      throw e;
    }
  }

  private synchronized void beat() {
    List<Heartbeat> beats = heartbeats();
    if (!closed && !beats.isEmpty() && (!beats.equals(beaten) || !sinceBeat.isUnder(BEAT))) {
      sinceBeat.start();
      contact.beaten(
          store
              .heartbeats()
              .beat(beats, ledgerStoredUntil.get(), Replicas.SILENCE, contact::mayTakeOver));
      beaten = beats;
    }
  }

  private List<Heartbeat> heartbeats() {
    return pilots.stream().map(pilot -> pilot.heartbeat(fileProblem)).toList();
  }

  private void follow() {
    long readAt = System.nanoTime();
    // Read heartbeats first: a router that finds its own then sees every handover begun without it.
    Function<String, Replicas> replicas = Replicas.read(store);
    Function<String, State> states = notebook.states();
    contact.read();
    for (Pilot pilot : pilots) {
      pilot.heard(states.apply(pilot.name()), replicas.apply(pilot.name()), readAt);
    }
    sinceSteered.start();
  }

  /** Stops all reclaims. */
  public void beginStop() {
    recoveries.forEach(Recovery::stop);
  }

  /** Call after the routes have stopped. Stores a last heartbeat, and gives up the leases. */
  @Override
  public void close() {
    chores.close();
    duties.close();
    try {
      synchronized (this) {
        closed = true;
        store.heartbeats().beat(heartbeats(), Duration.ZERO, () -> false);
      }
      pilots.forEach(Pilot::storeLatch);
      journal.flush();
    } catch (StoreException e) {
      LOG.warn("The store was not told that this router stopped: {}", e.getMessage());
    }
    alerts.deliver();
  }
}
