package dev.turnout.app.delivery;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.EndpointConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.worker.JobDispatcher;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a worker running on one side's queue for as long as one is wanted, with the settings that
 * are wanted. A worker gives back all that it holds before the next one starts. Thread-safe.
 */
final class SideDelivery {
  private static final Logger LOG = LoggerFactory.getLogger(SideDelivery.class);
  private static final Duration RESTART_AFTER = Duration.ofSeconds(5);

  private record Running(
      EndpointConfig endpoint, JobDispatcher dispatcher, EndpointRunner runner, Thread thread) {}

  private final RouteConfig route;
  private final Side side;
  private final Vertx vertx;
  private final DeliveryLog log;
  private final RequestedWaits waits;
  private final Stopwatch sinceFailed = new Stopwatch();
  private volatile @Nullable Running running;
  private volatile @Nullable String failure;

  SideDelivery(RouteConfig route, Side side, Vertx vertx, DeliveryLog log, RequestedWaits waits) {
    this.route = route;
    this.side = side;
    this.vertx = vertx;
    this.log = log;
    this.waits = waits;
  }

  /** Starts or stops the worker, and never waits for it. Null stops it. */
  synchronized void follow(@Nullable EndpointConfig wanted) {
    if (wanted == null || isConsuming()) {
      failure = null;
    }
    Running now = running;
    if (now != null && now.thread().isAlive()) {
      // A shadow that has run a job live stays as it is, and so paused, until its settings change.
      if (wanted == null ? !now.runner().ranLive() : !wanted.equals(now.endpoint())) {
        now.dispatcher().stop();
      }
    } else if (wanted != null && !sinceFailed.isUnder(RESTART_AFTER)) {
      try {
        start(wanted);
      } catch (ConfigException e) {
        failed(e);
      }
    }
  }

  private void start(EndpointConfig endpoint) {
    EndpointRunner runner =
        new EndpointRunner(route.name(), route.layout(), side, endpoint, vertx, log, waits);
    JobDispatcher dispatcher =
        new JobDispatcher(
            endpoint.spec(),
            route.layout(),
            // A request that was cut short might take effect after legacy has been given its job.
            endpoint.timeout().plusSeconds(1),
            endpoint.intakes().apply(endpoint.spec()),
            runner);
    Thread thread =
        DaemonThreads.named("route-" + route.name() + "-deliver-" + side.label())
            .newThread(() -> work(dispatcher));
    running = new Running(endpoint, dispatcher, runner, thread);
    thread.start();
  }

  private void work(JobDispatcher dispatcher) {
    try {
      waits.load();
      dispatcher.run();
      LOG.info(
          "Route {}: delivery to the {} has stopped", new LoggedRoute(route.name()), side.label());
    } catch (InterruptedException | RuntimeException | Error e) {
      failed(e);
    }
  }

  private void failed(Throwable cause) {
    sinceFailed.start();
    boolean explained = cause instanceof BrokerException || cause instanceof ConfigException;
    String sentence = explained ? cause.getMessage() : cause.toString();
    if (!Objects.equals(sentence, failure)) {
      LOG.error(
          "Route {}: the {}'s jobs are not being delivered: {}",
          new LoggedRoute(route.name()),
          side.label(),
          sentence);
    }
    failure = sentence;
  }

  boolean isConsuming() {
    Running now = running;
    return now != null && now.dispatcher().isConsuming();
  }

  boolean isDelivering() {
    Running now = running;
    return now != null && now.dispatcher().isConsuming() && now.runner().pause() == null;
  }

  /** What keeps a wanted delivery from working, or null. It does not block. */
  @Nullable String problem() {
    Running now = running;
    String why = now != null && now.dispatcher().isConsuming() ? now.runner().pause() : failure;
    return why == null ? null : "the " + side.label() + "'s jobs are not being delivered: " + why;
  }

  boolean holdsJobs() {
    Running now = running;
    return now != null && now.thread().isAlive() && now.dispatcher().holdsJobs();
  }

  boolean hasStopped() {
    Running now = running;
    return now == null || !now.thread().isAlive();
  }

  void stop() {
    Running now = running;
    if (now != null) {
      now.dispatcher().stop();
    }
  }

  /** Cuts the running requests short. */
  void abort() {
    Running now = running;
    if (now != null) {
      now.runner().abort();
    }
  }
}
