package dev.turnout.rollout;

import dev.turnout.common.Scheduler;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.NightlyReport;
import dev.turnout.config.Config;
import dev.turnout.config.reload.Reload;
import dev.turnout.messages.Side;
import dev.turnout.rollout.alerts.AlertSender;
import dev.turnout.rollout.alerts.DeadLetterWatch;
import dev.turnout.rollout.alerts.FormerCandidateWatch;
import dev.turnout.rollout.alerts.LegacyWatch;
import dev.turnout.rollout.alerts.SourceWatch;
import dev.turnout.rollout.commands.Observer;
import dev.turnout.rollout.control.GuardRunner;
import dev.turnout.rollout.control.HistoryWriter;
import dev.turnout.rollout.control.LatchSynchronizer;
import dev.turnout.rollout.control.Reclaimer;
import dev.turnout.rollout.control.RouteContext;
import dev.turnout.rollout.control.RouteController;
import dev.turnout.rollout.control.StepChanger;
import dev.turnout.rollout.control.StoreSession;
import dev.turnout.rollout.state.BrokerLatchCopy;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.Heartbeat;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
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
  private final LocalDeliveries deliveries;
  private final MeterRegistry meters;
  private final RolloutRepository repository;
  private final HistoryWriter history;
  private final AlertSender alerts;
  private final StoreSession session = new StoreSession();
  private final Scheduler tasks = new Scheduler();
  private final Stopwatch sinceUpdated = new Stopwatch();
  private final List<RouteController> controllers = new CopyOnWriteArrayList<>();
  private final List<Reclaimer> reclaimers = new CopyOnWriteArrayList<>();
  private final List<GuardRunner> guards = new CopyOnWriteArrayList<>();
  private final Stopwatch sinceBeat = new Stopwatch();
  private List<Heartbeat> lastBeats = List.of();
  private boolean closed;
  private volatile @Nullable String fileProblem;

  /** {@code ledgerStoredUntil} gives each route's ledger progress, for the heartbeats. */
  public Rollout(
      Store store,
      Supplier<Config> config,
      Supplier<Map<String, Instant>> ledgerStoredUntil,
      LocalDeliveries deliveries,
      MeterRegistry meters) {
    this.deliveries = deliveries;
    this.ledgerStoredUntil = ledgerStoredUntil;
    this.store = store;
    this.config = config;
    this.meters = meters;
    repository = new RolloutRepository(store);
    history = new HistoryWriter(store);
    alerts = new AlertSender(config, store.clock());
    Gauge.builder("turnout.store.up", () -> session.isConnected() ? 1 : 0)
        .description("1 while this router can read and write the store")
        .register(meters);
    Gauge.builder("turnout.config.rejected", () -> fileProblem == null ? 0 : 1)
        .description("1 while the last edit of the file is not in force")
        .register(meters);
    tasks.every(QUICKLY, "heartbeat", () -> inStore(this::beat));
    tasks.every(OFTEN, "reading of the store", () -> inStore(this::follow));
    tasks.every(QUICKLY, "steering", this::tick);
    tasks.every(OFTEN, "history", history::flush);
    tasks.every(OFTEN, "webhook", alerts::deliver);
    NightlyReport nightly = new NightlyReport(store);
    Stopwatch sinceCheck = new Stopwatch();
    tasks.every(
        OFTEN,
        "nightly report",
        () -> {
          if (holdsFirstLease() && sinceCheck.lap(Duration.ofMinutes(1))) {
            nightly.writeIfDue(config.get(), store.clock().instant());
          }
        });
  }

  /** Puts a route under this loop's control, and returns {@link RouteController#mayDeliver}. */
  public Predicate<Side> add(RouteVerticle verticle, RouteAccess access) {
    RouteController controller = new RouteController(verticle, session, repository);

    RouteContext context =
        new RouteContext(controller, access, session, store, repository, history, alerts);
    Reclaimer reclaimer = new Reclaimer(context);
    StepChanger steps = new StepChanger(context, reclaimer, deliveries, meters);
    GuardRunner guard = new GuardRunner(context, meters);
    LegacyWatch legacy = new LegacyWatch(context);
    SourceWatch source = new SourceWatch(context);
    FormerCandidateWatch former = new FormerCandidateWatch(context);
    DeadLetterWatch deadLetters = new DeadLetterWatch(context);

    String route = " of route " + controller.name();
    BrokerLatchCopy copy = BrokerLatchCopy.of(verticle.route(), access.broker());
    if (copy != null) {
      LatchSynchronizer latch =
          new LatchSynchronizer(controller, session, access.broker(), copy, config);
      tasks.whenDue("latch" + route, latch::isDue, latch::run);
      tasks.whenDue(
          "note of the latch" + route, latch::hasMarkToSave, () -> latch.saveMark(repository));
    }
    tasks.whenDue("step" + route, steps::isDue, steps::run);
    tasks.whenDue("guard" + route, guard::isDue, guard::run);
    tasks.whenDue("watch on legacy" + route, legacy::isDue, legacy::run);
    tasks.whenDue("watch on the source" + route, source::isDue, source::run);
    tasks.whenDue("reclaim" + route, reclaimer::isDue, reclaimer::run);
    tasks.whenDue(
        "note of the reclaim" + route, reclaimer::hasProgressToSave, reclaimer::saveProgress);
    tasks.whenDue("watch on former candidates" + route, former::isDue, former::run);
    tasks.whenDue("dead-letter alert" + route, deadLetters::isDue, deadLetters::run);

    flag(controller, "latched", "is rolled back", () -> controller.view().state().latch() != null);
    flag(
        controller,
        "frozen",
        "has an abort that was not rolled back",
        () -> controller.view().state().freeze() != null);
    flag(
        controller, "legacy.stalled", "is rolled back and legacy takes nothing", legacy::isStalled);
    flag(controller, "lease.held", "is judged by this router", controller::holdsLease);
    guards.add(guard);
    reclaimers.add(reclaimer);
    controllers.add(controller);
    return controller::mayDeliver;
  }

  /** What this process is doing with a route, which it knows even without the store. */
  public Optional<Observer.OwnRouter> ownRouter(String route) {
    return controllers.stream()
        .filter(controller -> controller.name().equals(route))
        .findFirst()
        .map(
            controller ->
                new Observer.OwnRouter(
                    controller.verticle().directive().split(),
                    controller.verticle().status(),
                    controller.view().state().latch()));
  }

  private void flag(
      RouteController controller, String name, String meaning, BooleanSupplier raised) {
    Gauge.builder("turnout." + name, () -> raised.getAsBoolean() ? 1 : 0)
        .description("1 while the route " + meaning)
        .tag("route", controller.name())
        .register(meters);
  }

  private void tick() {
    // Each read of the store updates the routes too. Without reads, timeouts must still apply.
    if (!sinceUpdated.isUnder(OFTEN.plus(QUICKLY))) {
      updateRoutes();
    }
    guards.forEach(GuardRunner::showVerdict);
  }

  /** Applies the routes' current settings. A lower share is in force on return. */
  public void updateRoutes() {
    controllers.forEach(RouteController::updateRoute);
    sinceUpdated.start();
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
    for (RouteController controller : controllers) {
      String text =
          reload.changes().stream()
              .filter(change -> change.route() == null || change.route().equals(controller.name()))
              .map(Reload.Change::text)
              .collect(Collectors.joining("; "));
      if (!text.isEmpty()) {
        history.add(controller, "reload", text);
      }
    }
  }

  /** One router writes the report of all routes: the holder of the first one's lease. */
  private boolean holdsFirstLease() {
    return controllers.stream()
        .min(Comparator.comparing(RouteController::name))
        .filter(RouteController::holdsLease)
        .isPresent();
  }

  private void inStore(Runnable work) {
    try {
      work.run();
    } catch (StoreException e) {
      session.failed();
      throw e;
    }
  }

  private synchronized void beat() {
    List<Heartbeat> beats = heartbeats();
    if (!closed && !beats.isEmpty() && (!beats.equals(lastBeats) || !sinceBeat.isUnder(BEAT))) {
      sinceBeat.start();
      session.onHeartbeat(
          store
              .heartbeats()
              .beat(beats, ledgerStoredUntil.get(), Replicas.SILENCE, session::mayTakeOver));
      lastBeats = beats;
    }
  }

  private List<Heartbeat> heartbeats() {
    return controllers.stream()
        .map(controller -> controller.heartbeat(problem(controller.name())))
        .toList();
  }

  private @Nullable String problem(String route) {
    String rejected = fileProblem;
    return rejected != null ? rejected : deliveries.problem(route).orElse(null);
  }

  private void follow() {
    long readAt = System.nanoTime();
    // Read heartbeats first: a router that finds its own then sees every handover begun without it.
    Function<String, Replicas> replicas = Replicas.read(store);
    Function<String, RolloutState> states = repository.states();
    session.read();
    for (RouteController controller : controllers) {
      controller.onStoreRead(
          states.apply(controller.name()), replicas.apply(controller.name()), readAt);
    }
    sinceUpdated.start();
  }

  /** Stops all reclaims. */
  public void beginStop() {
    reclaimers.forEach(Reclaimer::stop);
  }

  /** Call after the routes have stopped. Stores a last heartbeat, and gives up the leases. */
  @Override
  public void close() {
    tasks.close();
    try {
      synchronized (this) {
        closed = true;
        store.heartbeats().beat(heartbeats(), Duration.ZERO, () -> false);
      }
      controllers.forEach(RouteController::storeLatch);
      history.flush();
    } catch (StoreException e) {
      LOG.warn("The store was not told that this router stopped: {}", e.getMessage());
    }
    alerts.deliver();
  }
}
