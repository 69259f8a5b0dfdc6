package dev.turnout.app.delivery;

import dev.turnout.common.Await;
import dev.turnout.common.Scheduler;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.EndpointConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.LocalDeliveries;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.NoteTable;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.vertx.core.Vertx;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The deliveries of one process. They share no thread and no connection with routing. */
public final class Deliveries implements LocalDeliveries, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);
  private static final Duration FOLLOW_EVERY = Duration.ofMillis(100);
  private static final Duration STORE_EVERY = Duration.ofMillis(200);
  private static final Duration FINISH_WITHIN = Duration.ofSeconds(10);
  private static final Duration GIVE_BACK_WITHIN = Duration.ofSeconds(4);

  /** Where outcome lines go. It may block, and fails with {@link StoreException}. */
  public interface OutcomeStore {
    void ingest(RouteConfig route, Side side, InputStream lines);
  }

  private record RouteSide(String route, Side side) {}

  private record Watched(RouteConfig route, Side side, Supplier<Optional<EndpointConfig>> wanted) {}

  private final Clock clock;
  private final OutcomeStore store;
  private final @Nullable NoteTable notes;
  private final MeterRegistry meters;
  private final Scheduler tasks = new Scheduler();
  private final List<Watched> watched = new ArrayList<>();
  private final Map<RouteSide, SideDelivery> deliveries = new ConcurrentHashMap<>();
  private final List<Runnable> stores = new CopyOnWriteArrayList<>();
  private final Stopwatch sinceStop = new Stopwatch();
  private @Nullable Vertx vertx;
  private boolean stopping;

  /** {@code notes} keeps the waits that endpoints ask for through a restart. */
  public Deliveries(
      Clock clock, OutcomeStore store, @Nullable NoteTable notes, MeterRegistry meters) {
    this.clock = clock;
    this.store = store;
    this.notes = notes;
    this.meters = meters;
    tasks.every(FOLLOW_EVERY, "delivery", this::follow);
  }

  /**
   * @param wanted is asked ten times a second, and is empty while nothing is to be delivered
   */
  public synchronized void add(
      RouteConfig route, Side side, Supplier<Optional<EndpointConfig>> wanted) {
    watched.add(new Watched(route, side, wanted));
  }

  private synchronized void follow() {
    if (stopping) {
      return;
    }
    for (Watched one : watched) {
      EndpointConfig wanted = one.wanted().get().orElse(null);
      RouteSide key = new RouteSide(one.route().name(), one.side());
      if (wanted != null || deliveries.containsKey(key)) {
        deliveries.computeIfAbsent(key, first -> open(one)).follow(wanted);
      }
    }
  }

  private SideDelivery open(Watched one) {
    String route = one.route().name();
    Tags tags = Tags.of("route", route, "side", one.side().label());
    OutcomeBuffer buffer =
        new OutcomeBuffer(
            lines -> store.ingest(one.route(), one.side(), lines),
            Counter.builder("turnout.delivery.dropped.outcomes")
                .description("Outcomes that were dropped because the store did not keep up")
                .tags(tags)
                .register(meters));
    RequestedWaits waits = new RequestedWaits(notes, route, one.side(), clock);
    stores.addAll(List.of(buffer::flush, waits::save));
    tasks.every(STORE_EVERY, "storing of route " + route + "'s delivered outcomes", buffer::flush);
    tasks.every(STORE_EVERY, "storing of route " + route + "'s waits for retries", waits::share);
    if (vertx == null) {
      vertx = EndpointClient.eventLoop();
    }
    DeliveryLog log = new DeliveryLog(route, one.side(), clock, buffer::add, meters);
    SideDelivery delivery = new SideDelivery(one.route(), one.side(), vertx, log, waits);
    Gauge.builder("turnout.delivery.up", () -> delivery.isDelivering() ? 1 : 0)
        .description("1 while this process posts the side's jobs to its endpoint")
        .tags(tags)
        .register(meters);
    return delivery;
  }

  @Override
  public boolean holdsJobs(String route, Side side) {
    SideDelivery delivery = deliveries.get(new RouteSide(route, side));
    return delivery != null && delivery.holdsJobs();
  }

  @Override
  public Optional<String> problem(String route) {
    return Stream.of(Side.values())
        .map(side -> deliveries.get(new RouteSide(route, side)))
        .filter(Objects::nonNull)
        .map(SideDelivery::problem)
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** Whether every side that was added is being consumed. Its endpoint may still be down. */
  public synchronized boolean isConsuming() {
    return deliveries.size() == watched.size()
        && all().stream().allMatch(SideDelivery::isConsuming);
  }

  private List<SideDelivery> all() {
    return List.copyOf(deliveries.values());
  }

  /** Starts no more requests. */
  public synchronized void beginStop() {
    if (!stopping) {
      stopping = true;
      sinceStop.start();
      all().forEach(SideDelivery::stop);
    }
  }

  /**
   * Lets running requests finish for a while, gives back all other jobs, and stores the outcomes.
   */
  @Override
  public void close() {
    beginStop();
    BooleanSupplier stopped = () -> all().stream().allMatch(SideDelivery::hasStopped);
    Await.byPolling(
        FINISH_WITHIN, n -> 20, () -> stopped.getAsBoolean() || sinceStop.isOver(FINISH_WITHIN));
    all().forEach(SideDelivery::abort);
    Await.byPolling(GIVE_BACK_WITHIN, n -> 20, stopped);
    tasks.close();
    try {
      stores.forEach(Runnable::run);
    } catch (StoreException e) {
      LOG.warn("The last outcomes and waits were not stored. {}", e.getMessage());
    }
    synchronized (this) {
      if (vertx != null) {
        var unused = vertx.close();
      }
    }
  }
}
