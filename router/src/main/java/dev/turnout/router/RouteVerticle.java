package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.LoggedRoute;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Schemas;
import dev.turnout.messages.Side;
import dev.turnout.router.shadow.InertTable;
import dev.turnout.router.shadow.ShadowLane;
import dev.turnout.router.shadow.ShadowQueue;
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
  private final JobReader reader;
  private final Map<Side, DestinationBreaker> breakers = new EnumMap<>(Side.class);
  private final InFlightBatch.Context routing;
  private final InFlightBatch.Context reclaiming;
  private final RouteCounters counters;
  private final QueueInspection inspection;
  private final ShadowLane lane;
  private final LivePipeline pipeline;
  private final Thread live;
  private final Thread shadow;
  private volatile RouteConfig route;
  private volatile RouteDirective directive;
  private volatile BooleanSupplier holdsCandidate = () -> false;
  private boolean inspecting;

  /**
   * The route is idle until {@link #setDirective}. The caller closes the broker after undeploying.
   */
  public RouteVerticle(
      RouteConfig initial, Broker broker, RouteRecorder recorder, MeterRegistry meters) {
    route = initial;
    directive =
        new RouteDirective(
            initial.split().withShare(Percent.NONE), RouteDirective.Mode.WAIT, null, null);
    this.broker = broker;
    Topology topology = initial.topology();
    counters = new RouteCounters(initial.name(), recorder, meters);
    for (Side side : Side.values()) {
      DestinationBreaker breaker = new DestinationBreaker(initial.name(), side);
      breakers.put(side, breaker);
      Gauge.builder("turnout.breaker.open", () -> breaker.isClosed() ? 0 : 1)
          .description("1 while a destination's circuit breaker is open or half-open")
          .tags("route", initial.name(), "side", side.label())
          .register(meters);
    }
    inspection = new QueueInspection(broker, topology);
    lane =
        new ShadowLane(
            topology.shadow() == null
                ? new InertTable(recorder)
                : new ShadowQueue(broker, topology.shadow(), this::route, inspection, recorder),
            requireNonNull(breakers.get(Side.SHADOW)),
            counters,
            recorder);
    reader = readerFor(initial);
    routing = batchContext(recorder, false);
    pipeline = new LivePipeline(broker, routing, this::directiveForSending);
    reclaiming = batchContext(recorder, true);
    live = daemon(pipeline, "live");
    shadow = daemon(lane, "shadow");
    gauge(meters, "share.percent", "The share in force", () -> directive.split().share().value());
    gauge(
        meters, "mirror.percent", "The mirror in force", () -> directive.split().mirror().value());
    gauge(
        meters,
        "consuming",
        "1 while the route takes messages from its source",
        () -> status().state() == RouteStatus.State.CONSUMING ? 1 : 0);
  }

  private static JobReader readerFor(RouteConfig route) {
    Schemas schemas = route.layout().schemas();
    Topology topology = route.topology();
    return new JobReader(
        schemas == null
            ? route.layout()
            : route
                .layout()
                .withSchemas(
                    schemas.forRouting(
                        topology.source().name(),
                        topology.destinations().stream().map(QueueRef::name).toList())));
  }

  private InFlightBatch.Context batchContext(RouteRecorder recorder, boolean reclaims) {
    return new InFlightBatch.Context(
        route.topology(),
        reader,
        route.ordered(),
        route.ordersByItself(),
        inspection,
        breakers,
        recorder,
        counters,
        new UnrecordedSends(),
        lane,
        reclaims);
  }

  /** Takes effect with the next send. */
  public void setDirective(RouteDirective next) {
    directive = next;
  }

  /** The live thread asks this before each round of sends, so it must not block. */
  public void holdCandidateWhile(BooleanSupplier condition) {
    holdsCandidate = condition;
  }

  private RouteDirective directiveForSending() {
    // Ask first: the hold ends only after the directive has taken up what was learnt.
    boolean holds = holdsCandidate.getAsBoolean();
    RouteDirective now = directive;
    return holds && now.mode().consumes() && !now.split().share().isNone()
        ? new RouteDirective(
            now.split(), RouteDirective.Mode.PAUSE_CANDIDATE, LivePipeline.CONSUMING, null)
        : now;
  }

  public RouteDirective directive() {
    return directive;
  }

  /** Whether the route has paused for this directive, and consumers can see all that it sent. */
  public boolean isPausedFor(RouteDirective pause) {
    return pipeline.isPausedFor(pause);
  }

  /**
   * Moves the candidate's backlog to legacy, until nothing more comes or it is no longer wanted.
   * One thread calls it. It blocks, and fails with {@link BrokerException}.
   *
   * @param held is told why legacy accepts no messages, and null once it accepts them again
   */
  public void reclaim(BooleanSupplier wanted, Consumer<@Nullable String> held) {
    reclaim(Duration.ZERO, wanted, held);
  }

  /** The same, but it waits that much longer for a further message. */
  public void reclaim(Duration patience, BooleanSupplier wanted, Consumer<@Nullable String> held) {
    ReclaimPass.run(broker, reclaiming, directive.split(), patience, wanted, held);
  }

  /** Every send that consumers could see before this time has been passed to the ledger. */
  public Instant recordedUntil() {
    Instant until = counters.now();
    until = routing.unrecorded().oldestOr(until);
    until = reclaiming.unrecorded().oldestOr(until);
    return lane.unrecorded().oldestOr(until);
  }

  /** How many messages this process has reclaimed. */
  public long reclaimed() {
    return counters.reclaimed();
  }

  /** The state of each destination's circuit breaker. */
  public Map<Side, String> breakers() {
    Map<Side, String> states = new EnumMap<>(Side.class);
    breakers.forEach((side, breaker) -> states.put(side, breaker.state()));
    states.keySet().removeIf(side -> route.topology().queue(side) == null);
    return states;
  }

  /** Applies a reloaded file. The split in force changes only through {@link #setDirective}. */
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
          .onFailure(
              e -> LOG.debug("Route {} could not be inspected", new LoggedRoute(route.name()), e))
          .onComplete(ended -> inspecting = false);
    }
  }

  private Thread daemon(Runnable work, String role) {
    return DaemonThreads.named("route-" + route.name() + "-" + role).newThread(work);
  }

  private void gauge(MeterRegistry meters, String name, String help, Supplier<Number> value) {
    Gauge.builder("turnout." + name, value)
        .description(help)
        .tag("route", route.name())
        .register(meters);
  }
}
