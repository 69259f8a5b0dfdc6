package dev.turnout.app.run;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.admin.AdminServer;
import dev.turnout.app.admin.Endpoints;
import dev.turnout.app.admin.MetricsEndpoint;
import dev.turnout.app.admin.OutcomeEndpoint;
import dev.turnout.app.admin.RolloutEndpoints;
import dev.turnout.app.capture.CallEndpoint;
import dev.turnout.app.dashboard.Dashboard;
import dev.turnout.app.dashboard.deadletters.DeadLetterPages;
import dev.turnout.brokers.redis.client.RedisEventLoops;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Scheduler;
import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.config.reload.ConfigWatcher;
import dev.turnout.config.reload.Reload;
import dev.turnout.rollout.commands.Observer;
import dev.turnout.router.RouteStatus;
import dev.turnout.router.RouteVerticle;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Everything that {@code turnout run} runs: routes, evidence, reloads, HTTP and the nightly report.
 */
public final class TurnoutService implements Service {
  private static final Logger LOG = LoggerFactory.getLogger(TurnoutService.class);
  private static final Duration LISTEN_WITHIN = Duration.ofMinutes(1);

  private final Vertx vertx = eventLoops();
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final ConfigWatcher watcher;
  private final Store store;
  private final Scheduler tasks = new Scheduler();
  private final CompletableFuture<RunningRoutes> routes = new CompletableFuture<>();
  private volatile Config config;

  private TurnoutService(ConfigWatcher watcher) {
    this.watcher = watcher;
    config = watcher.config();
    store = new Store(config.store());
  }

  static Vertx eventLoops() {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(2)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }

  /** Returns once the HTTP port is open. Routes connect in the background. */
  public static TurnoutService start(Path file, Map<String, String> environment) {
    TurnoutService service =
        new TurnoutService(new ConfigWatcher(file, environment, ConfigFile.installedBrokers()));
    try {
      service.begin();
      return service;
    } catch (RuntimeException e) {
      service.close();
      throw e;
    }
  }

  /** Opens the port first, so that a second router on one file fails before using the store. */
  private void begin() {
    RedisEventLoops.use(vertx);
    listen();
    RunningRoutes started = new RunningRoutes(vertx, store, this::config, meters);
    routes.complete(started);
    started.startNew(config);
    tasks.every(Duration.ofMillis(200), "reload", () -> watcher.poll().ifPresent(this::follow));
  }

  private void listen() {
    Observer process =
        new Observer() {
          @Override
          public Optional<OwnRouter> ownRouter(String route) {
            return routes.join().ownRouter(route);
          }
        };
    List<Endpoints> endpoints =
        List.of(
            new MetricsEndpoint(meters, this::config, store),
            new RolloutEndpoints(this::config, store, process),
            new Dashboard(this::config, store, route -> routes.join().access(route), process),
            new DeadLetterPages(this::config, store, route -> routes.join().access(route)),
            new OutcomeEndpoint(this::config, new OutcomeIntake(store)),
            new CallEndpoint(store, route -> routes.join().journal(route)));
    // Routes on a broker that hangs can fill the common pool, and a rollback must not wait for it.
    DeploymentOptions ownThreads = new DeploymentOptions().setWorkerPoolName("http");
    try {
      vertx
          .deployVerticle(new AdminServer(config.admin(), this::isReady, endpoints), ownThreads)
          .await(LISTEN_WITHIN.toSeconds(), TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new CommandFailure(
          "The HTTP server did not start on " + config.admin() + " within a minute.", e);
    }
  }

  /** The configuration in force. */
  public Config config() {
    return config;
  }

  public boolean isReady() {
    List<RouteVerticle> all = routes.isDone() ? routes.join().all() : List.of();
    return all.size() >= config.routes().size()
        && all.stream().allMatch(route -> route.status().state().isReady());
  }

  /** Each route's state, by name. */
  public Map<String, RouteStatus> statuses() {
    Map<String, RouteStatus> statuses = new TreeMap<>();
    routes.join().all().forEach(route -> statuses.put(route.route().name(), route.status()));
    return statuses;
  }

  private void follow(Reload reload) {

    config = reload.config();
    routes.join().follow(reload);
  }

  /** Stops fetching, finishes or returns what is in flight, and stores what is known. */
  @Override
  public void close() {
    Thread closing = DaemonThreads.named("stop").newThread(this::stopInOrder);
    closing.start();
    try {
      closing.join(STOP_WITHIN.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (closing.isAlive()) {
      LOG.warn(
          "Not everything closed within {} s. The broker delivers unsettled messages again.",
          STOP_WITHIN.toSeconds());
    }
  }

  private void stopInOrder() {
    if (routes.isDone()) {
      routes.join().close();
    }
    tasks.close();
    vertx.close().await();
    store.close();
  }
}
