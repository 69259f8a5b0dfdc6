package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.router.shadow.SkipCause;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what a route did, in the ledger and the metrics alike. Thread-safe. */
public final class RouteCounters {
  private static final Logger LOG = LoggerFactory.getLogger(RouteCounters.class);
  private static final Duration WARNING_GAP = Duration.ofSeconds(30);

  private static final Metric ROUTED =
      new Metric("turnout.routed", "Messages and copies that a destination confirmed");
  private static final Metric FAILED =
      new Metric("turnout.failed.sends", "Sends that were refused or never confirmed");
  private static final Metric SKIPPED =
      new Metric("turnout.skipped.copies", "Shadow copies that were not made");
  private static final Metric PARKED =
      new Metric("turnout.parked", "Messages that no live side could take, kept in the store");

  private record Metric(String name, String help) {
    Counter register(MeterRegistry meters, Tags tags) {
      return Counter.builder(name).description(help).tags(tags).register(meters);
    }
  }

  private final String route;
  private final RouteRecorder recorder;
  private final Map<Side, Map<Reason, Counter>> routed = new EnumMap<>(Side.class);
  private final Map<Side, Counter> failed = new EnumMap<>(Side.class);
  private final Map<SkipCause, Counter> skipped = new EnumMap<>(SkipCause.class);
  private final Counter parked;
  private final Map<Side, Stopwatch> sinceWarned = new ConcurrentHashMap<>();

  RouteCounters(String route, RouteRecorder recorder, MeterRegistry meters) {
    this.route = route;
    this.recorder = recorder;
    Tags ofRoute = Tags.of("route", route);
    for (Side side : Side.values()) {
      Tags ofSide = ofRoute.and("side", side.label());
      Map<Reason, Counter> byReason = new EnumMap<>(Reason.class);
      for (Reason reason : side == Side.LEGACY ? Reason.values() : new Reason[] {Reason.BUCKET}) {
        byReason.put(reason, ROUTED.register(meters, ofSide.and("reason", reason.label())));
      }
      routed.put(side, byReason);
      failed.put(side, FAILED.register(meters, ofSide));
    }
    for (SkipCause cause : SkipCause.values()) {
      skipped.put(cause, SKIPPED.register(meters, ofRoute.and("cause", cause.label())));
    }
    parked = PARKED.register(meters, ofRoute);
  }

  /** The time by the ledger's clock. */
  public Instant now() {
    return recorder.now();
  }

  public void routed(Instant time, List<RoutedMessage> entries) {
    recorder.routed(time, entries);
    for (RoutedMessage entry : entries) {
      counterOf(entry.side(), entry.side() == Side.LEGACY ? entry.reason() : Reason.BUCKET)
          .increment();
    }
  }

  long reclaimed() {
    return (long) counterOf(Side.LEGACY, Reason.RECLAIMED).count();
  }

  private Counter counterOf(Side side, Reason reason) {
    return requireNonNull(requireNonNull(routed.get(side)).get(reason));
  }

  public void failedSends(Side side, int count, String reason) {
    requireNonNull(failed.get(side)).increment(count);
    if (sinceWarned.computeIfAbsent(side, first -> new Stopwatch()).lap(WARNING_GAP)) {
      LOG.warn(
          "Route {}: a send to the {} side failed: {}",
          new LoggedRoute(route),
          side.label(),
          reason);
    }
  }

  public void skipped(SkipCause cause, int copies) {
    if (copies > 0) {
      recorder.skipped(cause, copies);
      requireNonNull(skipped.get(cause)).increment(copies);
    }
  }

  void parked(Job job, String reason) {
    parked.increment();
    LOG.atError()
        .addKeyValue("message_id", job.id())
        .addKeyValue("job_type", job.type())
        .log(
            "Route {}: message {} is parked in the store: {}",
            new LoggedRoute(route),
            Objects.toString(job.id(), "without an id"),
            reason);
  }
}
