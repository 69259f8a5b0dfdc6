package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.Daemons;
import dev.turnout.brokers.Topology;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Side;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One running route. Broker clients block, so the live path and the shadow lane each have a thread,
 * and the event loop keeps only their lifecycle and timers.
 */
public final class RouteVerticle extends VerticleBase {
  private static final Logger LOG = LoggerFactory.getLogger(RouteVerticle.class);
  private static final Duration LIVE_STOP = Duration.ofSeconds(13);
  private static final Duration SHADOW_STOP = Duration.ofSeconds(3);

  private final Broker broker;
  private final Map<Side, Breaker> breakers = new EnumMap<>(Side.class);
  private final Flight.Route routing;
  private final Flight.Route reclaiming;
  private final Tally tally;
  private final Inspection inspection;
  private final ShadowLane lane;
  private final Pipeline pipeline;
  private final Thread live;
  private final Thread shadow;
  private volatile RouteConfig route;
  private volatile Course course;
  private boolean inspecting;

  /** The route is idle until {@link #steer}. The caller closes the broker after undeploying. */
  public RouteVerticle(RouteConfig initial, Broker broker, Records records, MeterRegistry meters) {
    route = initial;
    course = new Course(initial.split().withShare(Percent.NONE), Course.Mode.WAIT, null, null);
    this.broker = broker;
    Topology topology = initial.topology();
    tally = new Tally(initial.name(), records, meters);
    for (Side side : Side.values()) {
      Breaker breaker = new Breaker(initial.name(), side);
      breakers.put(side, breaker);
      Gauge.builder("turnout.breaker.open", () -> breaker.isClosed() ? 0 : 1)
          .description("1 while a destination's circuit breaker is open or half-open")
          .tags("route", initial.name(), "side", side.label())
          .register(meters);
    }
    inspection = new Inspection(broker, topology);
    lane =
        new ShadowLane(
            topology.shadow() == null
                ? new InertTable(records)
                : new ShadowQueue(broker, topology.shadow(), this::route, inspection, records),
            requireNonNull(breakers.get(Side.SHADOW)),
            tally);
    routing = flightRoute(records, false);
    pipeline = new Pipeline(broker, routing, () -> course);
    reclaiming = flightRoute(records, true);
    live = daemon(pipeline, "live");
    shadow = daemon(lane, "shadow");
    gauge(meters, "share.percent", "The share in force", () -> course.split().share().value());
    gauge(meters, "mirror.percent", "The mirror in force", () -> course.split().mirror().value());
    gauge(
        meters,
        "consuming",
        "1 while the route takes messages from its source",
        () -> status().state() == RouteStatus.State.CONSUMING ? 1 : 0);
  }

  private Flight.Route flightRoute(Records records, boolean reclaims) {
    return new Flight.Route(
        route.topology(),
        new JobReader(route.layout()),
        route.ordered(),
        route.ordersByItself(),
        inspection,
        breakers,
        records,
        tally,
        new UnrecordedSends(),
        lane,
        reclaims);
  }

  /** Takes effect with the next send. */
  public void steer(Course next) {
    course = next;
  }

  public Course course() {
    return course;
  }

  /** Whether the route has paused for this directive, and consumers can see all that it sent. */
  public boolean restsOn(Course pause) {
    return pipeline.restsOn(pause);
  }

  /**
   * Moves the candidate's backlog to legacy, until nothing more comes or it is no longer wanted.
   * One thread calls it. It blocks, and fails with {@link BrokerException}.
   *
   * @param held is told why legacy accepts no messages, and null once it accepts them again
   */
  public void reclaim(BooleanSupplier wanted, Consumer<@Nullable String> held) {
    Reclaim.pass(broker, reclaiming, course.split(), wanted, held);
  }

  /** Every send that consumers could see before this time has been passed to the ledger. */
  public Instant recordedUntil() {
    Instant until = tally.now();
    until = routing.unrecorded().oldestOr(until);
    until = reclaiming.unrecorded().oldestOr(until);
    return lane.unrecorded().oldestOr(until);
  }

  /** How many messages this process has reclaimed. */
  public long reclaimed() {
    return tally.reclaimed();
  }

  /** The state of each destination's circuit breaker. */
  public Map<Side, String> breakers() {
    Map<Side, String> states = new EnumMap<>(Side.class);
    breakers.forEach((side, breaker) -> states.put(side, breaker.state()));
    states.keySet().removeIf(side -> route.topology().queue(side) == null);
    return states;
  }

  /** Applies a reloaded file. The split in force changes only through {@link #steer}. */
  public void reconfigure(RouteConfig next) {
    route = next;
  }

  public RouteConfig route() {
    return route;
  }

  public RouteStatus status() {
    return pipeline.status();
  }

  @Override
  public Future<?> start() {
    live.start();
    shadow.start();
    vertx.setPeriodic(500, timer -> inspectIfDue());
    return Future.succeededFuture();
  }

  /** Stops fetching, so that many routes can finish in parallel before each is undeployed. */
  public void beginStop() {
    pipeline.stop();
  }

  @Override
  public Future<?> stop() {
    beginStop();
    // Use a new thread, since queue checks on a hung broker can fill the shared pool.
    Promise<Void> stopped = Promise.promise();
    daemon(() -> windDown(stopped), "stop").start();
    return stopped.future();
  }

  private void windDown(Promise<Void> stopped) {
    try {
      live.join(LIVE_STOP.toMillis());
      lane.finish();
      shadow.join(SHADOW_STOP.toMillis());
      lane.abandon();
      stopped.complete();
    } catch (InterruptedException e) {
      stopped.fail(e);
    }
  }

  private void inspectIfDue() {
    RouteStatus.State state = status().state();
    boolean connected = state.isReady() || state == RouteStatus.State.HOLDING;
    if (connected && !inspecting && inspection.isDue()) {
      inspecting = true;
      vertx
          .executeBlocking(Executors.callable(inspection::refresh), false)
          .onFailure(e -> LOG.debug("Route {} could not be inspected", route.name(), e))
          .onComplete(ended -> inspecting = false);
    }
  }

  private Thread daemon(Runnable work, String role) {
    return Daemons.named("route-" + route.name() + "-" + role).newThread(work);
  }

  private void gauge(MeterRegistry meters, String name, String help, Supplier<Number> value) {
    Gauge.builder("turnout." + name, value)
        .description(help)
        .tag("route", route.name())
        .register(meters);
  }
}
