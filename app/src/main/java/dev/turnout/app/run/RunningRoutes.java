package dev.turnout.app.run;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.RouteConnections;
import dev.turnout.app.admin.HttpRefusal;
import dev.turnout.app.capture.RouteJournal;
import dev.turnout.app.delivery.Deliveries;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.common.HeapBudget;
import dev.turnout.common.Scheduler;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.reload.Reload;
import dev.turnout.messages.Side;
import dev.turnout.rollout.Rollout;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.commands.Observer;
import dev.turnout.router.RouteVerticle;
import dev.turnout.shadowwriter.ShadowWriter;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.store.tables.StoreCipher;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The routes that this process runs, each wired to its broker, the evidence, the rollout and its
 * endpoints.
 */
final class RunningRoutes {
  private record Running(
      RouteVerticle verticle,
      RouteConnections connections,
      RouteJournal journal,
      Future<String> deployment) {}

  private final Vertx vertx;
  private final Store store;
  private final ShadowWriter writer;
  private final Rollout rollout;
  private final Deliveries deliveries;
  private final MeterRegistry meters;
  private final Map<String, Running> running = new ConcurrentHashMap<>();
  private final Supplier<Config> config;
  private final Scheduler captureTasks = new Scheduler();
  private boolean stopping;

  /** Starts the background work, but no route yet. */
  RunningRoutes(Vertx vertx, Store store, Supplier<Config> config, MeterRegistry meters) {
    // Without the key it would feed the candidate, with no evidence and so with no guard.
    new StoreCipher(config.get().store()).requireLastKey(store.notes());
    this.vertx = vertx;
    this.store = store;
    this.meters = meters;
    this.config = config;
    writer = ShadowWriter.start(store, config);
    deliveries =
        new Deliveries(store.clock(), new OutcomeIntake(store)::ingest, store.notes(), meters);
    rollout = new Rollout(store, config, writer::ledgerStoredUntil, deliveries, meters);
  }

  /** Applies a reload to running routes first, so that a new route cannot delay a lower share. */
  void follow(Reload reload) {
    Map<String, RouteConfig> routes = reload.config().routes();
    running.forEach(
        (name, route) -> route.verticle().reconfigure(requireNonNull(routes.get(name))));
    rollout.updateRoutes();
    running.forEach(
        (name, route) -> route.journal().configure(requireNonNull(routes.get(name)).capture()));
    startNew(reload.config());
    rollout.reloaded(reload);
  }

  synchronized void startNew(Config latest) {
    if (!stopping) {
      HeapBudget.shareAmong(latest.routes().size());
      latest
          .routes()
          .forEach((name, route) -> running.computeIfAbsent(name, added -> start(route)));
    }
  }

  RouteAccess access(String route) {
    return find(route).connections();
  }

  RouteJournal journal(String route) {
    if (!config.get().routes().containsKey(route)) {
      throw new HttpRefusal(404, "Name a route of the configuration.");
    }
    return find(route).journal();
  }

  private Running find(String route) {
    Running found = running.get(route);
    if (found == null) {
      throw new HttpRefusal(503, "The route is starting; try again.");
    }
    return found;
  }

  Optional<Observer.OwnRouter> ownRouter(String route) {
    return rollout.ownRouter(route);
  }

  List<RouteVerticle> all() {
    return running.values().stream().map(Running::verticle).toList();
  }

  /** Stops all routes in parallel, then stores the remaining evidence and closes the brokers. */
  void close() {
    synchronized (this) {
      stopping = true;
    }
    rollout.beginStop();
    deliveries.beginStop();
    all().forEach(RouteVerticle::beginStop);
    Future.join(
            running.values().stream()
                .map(route -> route.deployment().compose(vertx::undeploy))
                .toList())
        .await();
    deliveries.close();
    captureTasks.close();
    writer.close();
    rollout.close();
    running.values().forEach(route -> route.connections().close());
    running.values().forEach(route -> route.journal().close());
  }

  private Running start(RouteConfig route) {
    RouteConnections connections = new RouteConnections(route);
    writer.watch(connections.sampler(store, (side, letters) -> counted(route, side, letters)));
    RouteJournal journal = new RouteJournal(route, store);
    RouteVerticle verticle =
        new RouteVerticle(
            route,
            connections.broker(),
            new StoreRecorder(route.name(), store, writer, journal),
            meters);
    journal.start(
        captureTasks, () -> verticle.directive().split(), () -> config.get().retention().copies());
    writer.follow(route.name(), verticle::recordedUntil);
    Predicate<Side> mayDeliver = rollout.add(verticle, connections);
    for (Side side : Side.values()) {
      deliveries.add(
          route,
          side,
          () ->
              Optional.ofNullable(verticle.route().endpoint(side))
                  .filter(endpoint -> mayDeliver.test(side)));
    }
    return new Running(verticle, connections, journal, vertx.deployVerticle(verticle));
  }

  private DeadLetterCounter counted(RouteConfig route, Side side, DeadLetterCounter letters) {
    Counter counter =
        Counter.builder("turnout.dlq.arrivals")
            .description("Dead letters that this process saw arrive")
            .tags("route", route.name(), "side", side.label())
            .register(meters);
    return cursor -> {
      DeadLetterCounter.Arrivals arrivals = letters.since(cursor);
      counter.increment((double) arrivals.count());
      return arrivals;
    };
  }
}
