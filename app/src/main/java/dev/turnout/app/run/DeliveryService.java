package dev.turnout.app.run;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.admin.AdminServer;
import dev.turnout.app.admin.Endpoints;
import dev.turnout.app.admin.HttpReplies;
import dev.turnout.app.admin.MetricsEndpoint;
import dev.turnout.app.delivery.Deliveries;
import dev.turnout.common.HeapBudget;
import dev.turnout.common.Scheduler;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.reload.ConfigWatcher;
import dev.turnout.config.reload.Reload;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.messages.Side;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.TargetSplit;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that {@code turnout deliver} runs: the deliveries, reloads, probes and metrics. */
public final class DeliveryService implements Service {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryService.class);

  private final Vertx vertx = TurnoutService.eventLoops();
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Scheduler tasks = new Scheduler();
  private final List<FinishedRoute> finishedRoutes = new ArrayList<>();
  private final @Nullable Store store;
  private final Deliveries deliveries;

  private volatile Config config;

  private DeliveryService(Config config, @Nullable Store store) {
    this.config = config;
    this.store = store;
    deliveries =
        new Deliveries(
            store == null ? Clock.systemUTC() : store.clock(),
            (route, side, lines) -> {},
            store == null ? null : store.notes(),
            meters);
  }

  /** Returns once the HTTP port is open. Brokers are connected to in the background. */
  public static DeliveryService start(ConfigWatcher watcher, List<RouteConfig> routes) {
    routes.forEach(DeliveryService::requireFinished);
    DeliveryService service =
        new DeliveryService(watcher.config(), remainingStore(watcher.config().store(), routes));
    try {
      service.begin(watcher, routes);
      return service;
    } catch (RuntimeException e) {
      service.close();
      throw e;
    }
  }

  private static void requireFinished(RouteConfig route) {
    if (route.endpoint(Side.CANDIDATE) == null) {
      throw new ConfigException(
          "The candidate of route %s has no url; add one, or name another route."
              .formatted(route.name()));
    }
    if (!route.split().share().equals(Percent.ALL)) {
      throw new ConfigException(
          "Route %s has share %s, and `deliver` gives the candidate every job; use `turnout run` until `turnout finish` passes."
              .formatted(route.name(), route.split().share()));
    }
    if (!FinishedRoute.takesEveryJob(route.split())) {
      throw new ConfigException(
          "Route %s keeps some job types on legacy, and `deliver` gives the candidate every job; remove `jobs`, `pin` and `job_shares` once it can take them."
              .formatted(route.name()));
    }
  }

  /**
   * The store is not needed any more, and null once it is gone. If it is still there, it may know a
   * reason not to start.
   */
  private static @Nullable Store remainingStore(Database database, List<RouteConfig> routes) {
    if (database.dialect() == Database.Dialect.SQLITE
        && !Files.exists(Path.of(database.url().path()))) {
      return null;
    }
    Store store = new Store(database);
    try {
      for (RouteConfig route : routes) {
        if (!Replicas.read(store).apply(route.name()).live().isEmpty()) {
          throw new CommandFailure(
              "A router still runs route "
                  + route.name()
                  + ", and delivers by itself; stop it first.");
        }
        RolloutState state = new RolloutRepository(store).states().apply(route.name());
        TargetSplit target = TargetSplit.of(route, state, Percent.ALL);
        if (state.latch() != null
            || (state.step() != null && !target.share().equals(Percent.ALL))) {
          throw new CommandFailure(
              "Route %s is held at share %s (%s); use `turnout run` until `turnout finish` passes."
                  .formatted(route.name(), target.share(), target.reason()));
        }
      }
      return store;
    } catch (StoreException e) {
      store.close();
      LOG.warn("The store cannot say whether a router still runs: {}", e.getMessage());
      return null;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private void begin(ConfigWatcher watcher, List<RouteConfig> routes) {
    Endpoints metrics =
        api ->
            api.get("/metrics")
                .handler(
                    call -> HttpReplies.send(call, 200, MetricsEndpoint.TYPE, meters.scrape()));
    HeapBudget.shareAmong(routes.size());
    for (RouteConfig route : routes) {
      FinishedRoute finished = new FinishedRoute(route, deliveries);
      finishedRoutes.add(finished);
      deliveries.add(
          route,
          Side.CANDIDATE,
          () -> finished.endpoint(requireNonNull(config.routes().get(route.name()))));
      finished.watch(tasks, () -> config);
    }
    vertx
        .deployVerticle(new AdminServer(config.admin(), deliveries::isConsuming, List.of(metrics)))
        .await();

    tasks.every(Duration.ofMillis(200), "reload", () -> watcher.poll().ifPresent(this::follow));
  }

  private void follow(Reload reload) {
    config = reload.config();
    reload.changes().forEach(change -> LOG.info("The file has changed: {}", change.text()));
    if (reload instanceof Reload.Rejected rejected) {
      LOG.error("The edit is not in force, apart from any lower share: {}", rejected.problem());
    }
  }

  @Override
  public void close() {
    tasks.close();
    deliveries.close();
    finishedRoutes.forEach(FinishedRoute::close);
    if (store != null) {
      store.close();
    }
    vertx.close().await();
  }
}
