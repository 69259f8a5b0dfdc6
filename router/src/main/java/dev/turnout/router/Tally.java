package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Stopwatch;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Routed;
import dev.turnout.messages.Side;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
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
final class Tally {
  private static final Logger LOG = LoggerFactory.getLogger(Tally.class);
  private static final Duration WARNING_GAP = Duration.ofSeconds(30);

  private final String route;
  private final Records records;
  private final Map<Side, Map<Reason, Counter>> routed = new EnumMap<>(Side.class);
  private final Map<Side, Counter> failed = new EnumMap<>(Side.class);
  private final Map<Skip, Counter> skipped = new EnumMap<>(Skip.class);
  private final Counter parked;
  private final Map<Side, Stopwatch> sinceWarned = new ConcurrentHashMap<>();

  Tally(String route, Records records, MeterRegistry meters) {
    this.route = route;
    this.records = records;
    for (Side side : Side.values()) {
      Map<Reason, Counter> byReason = new EnumMap<>(Reason.class);
      for (Reason reason : side == Side.LEGACY ? Reason.values() : new Reason[] {Reason.BUCKET}) {
        byReason.put(
            reason,
            counter(
                meters,
                "routed",
                "Messages and copies that a destination confirmed",
                "side",
                side.label(),
                "reason",
                reason.label()));
      }
      routed.put(side, byReason);
      failed.put(
          side,
          counter(
              meters,
              "failed.sends",
              "Sends that were refused or never confirmed",
              "side",
              side.label()));
    }
    for (Skip cause : Skip.values()) {
      skipped.put(
          cause,
          counter(
              meters,
              "skipped.copies",
              "Shadow copies that were not made",
              "cause",
              cause.label()));
    }
    parked = counter(meters, "parked", "Messages that no live side could take, kept in the store");
  }

  private Counter counter(MeterRegistry meters, String name, String help, String... tags) {
    return Counter.builder("turnout." + name)
        .description(help)
        .tag("route", route)
        .tags(tags)
        .register(meters);
  }

  /** The time by the ledger's clock. */
  Instant now() {
    return records.now();
  }

  void routed(Instant time, List<Routed> entries) {
    records.routed(time, entries);
    for (Routed entry : entries) {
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

  void failedSends(Side side, int count, String reason) {
    requireNonNull(failed.get(side)).increment(count);
    if (sinceWarned.computeIfAbsent(side, first -> new Stopwatch()).lap(WARNING_GAP)) {
      LOG.warn("Route {}: a send to the {} side failed: {}", route, side.label(), reason);
    }
  }

  void skipped(Skip cause, int copies) {
    if (copies > 0) {
      records.skipped(cause, copies);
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
            route,
            Objects.toString(job.id(), "without an id"),
            reason);
  }
}
