package dev.turnout.comparator.evidence;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.summary.ResultReader;
import dev.turnout.comparator.join.MessageIds;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.SideReading;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;

/** Counts a route's evidence entries, one by one, into each side's {@link SideActivity}. */
public final class RouteActivity {
  private final Map<Side, SideActivity> sides = new EnumMap<>(Side.class);
  private final NameTable names;
  private final ResultReader reader;
  private final EvidenceSpan span;
  private final boolean routing;
  private final int fallback;

  /**
   * @param span only its start and end are used
   * @param routing whether a router is known to run, even if it has recorded nothing yet
   */
  public RouteActivity(
      RouteConfig route, NameTable names, ResultReader reader, EvidenceSpan span, boolean routing) {
    this.routing = routing;
    this.names = names;
    this.reader = reader;
    this.span = span;
    fallback = names.label(Reason.FALLBACK.label());
    for (Side side : Side.values()) {
      sides.put(side, new SideActivity(route.abort().maturity()));
    }
  }

  public SideActivity of(Side side) {
    return requireNonNull(sides.get(side));
  }

  /** Whether the ledger says which messages the sides had in the period. */
  public boolean hasLedger() {
    return routing || sides.values().stream().anyMatch(side -> side.firstRouted != Long.MAX_VALUE);
  }

  /** Call once for each entry, after {@link NameTable} has renumbered and stamped it. */
  public void add(BlockEntry entry) {
    SideActivity side = of(entry.side());
    long time = entry.time();
    switch (entry.kind()) {
      case OUTCOME -> reported(side, entry);
      case REPLAYED -> side.sends.add(time, 1);
      case ROUTED -> {
        sent(side, time, 1);
        if (entry.label() == fallback) {
          of(Side.CANDIDATE).notDelivered.add(time, 1);
        } else if (!MessageIds.isJoined(entry) && reader.judged(entry)) {
          side.untracked.add(time, 1);
        } else if (!MessageIds.isJoined(entry) && reader.reclaimed(entry)) {
          of(Side.CANDIDATE).takenBack.add(time, 1);
        }
      }
      case UNTRACKED -> {
        sent(side, time, entry.count());
        side.untracked.add(time, entry.count());
      }
      case SKIPPED -> side.notDelivered.add(time, entry.count());
      case BAD_LINES -> side.suspectLines.add(time, entry.suspect() ? entry.count() : 0);
      case DEAD, CALL -> {}
    }
  }

  private void sent(SideActivity side, long time, long messages) {
    side.sends.add(time, messages);
    side.lastSent = Math.max(side.lastSent, time);
    if (span.contains(time)) {
      side.firstRouted = Math.min(side.firstRouted, time);
      side.lastRouted = Math.max(side.lastRouted, time);
    }
  }

  private void reported(SideActivity side, BlockEntry outcome) {
    long time = outcome.time();
    side.reports.add(time, 1);
    side.finalOutcomes += outcome.result() == AttemptResult.RETRY ? 0 : 1;
    if (outcome.result() == AttemptResult.FAILED) {
      side.failures.add(time, 1);
    }
    side.outages.add(names.of(outcome.jobType()), time, outcome.result());
    side.firstReported = Math.min(side.firstReported, time);
    if (outcome.hasDetails()) {
      side.firstRows = outcome.hasRows() ? Math.min(side.firstRows, time) : side.firstRows;
      side.firstEffects =
          outcome.hasEffects() ? Math.min(side.firstEffects, time) : side.firstEffects;
    }
    if (outcome.side() != Side.LEGACY && (span.open() || time < span.to())) {
      // A version with a slow clock must not look older than the one that it replaces. A running
      // router reads outcomes at once, so none is much older than the ledger entries before it.
      long earliest =
          side.lastSent == Long.MIN_VALUE
              ? time
              : Math.min(outcome.arrivedAt(), side.lastSent) - VersionHistory.CLOCK_SLACK;
      side.versions.add(names.versionOf(outcome), Math.max(time, earliest), outcome.arrivedAt());
    }
  }

  /** Counts the dead-letter readings that were stored since the last call. */
  public void countDeadLetters(RouteConfig route, RouteReadings readings) {
    sides.forEach(
        (side, own) -> {
          if (RouteEvidence.hasDlq(route, side)) {
            Instant from = Instant.ofEpochMilli(Math.max(span.from(), own.deadLettersReadAt + 1));
            readings
                .since(side, SideReading.Subject.DLQ, from)
                .forEach(reading -> count(own, reading));
          }
        });
  }

  /** After a long gap between readings, counts only arrivals that no reported failure explains. */
  private void count(SideActivity side, SideReading reading) {
    Long arrivals = reading.count();
    long at = reading.at().toEpochMilli();
    if (arrivals == null) {
      return;
    }
    side.deadLettersReadAt = at;
    long since = reading.since() == null ? at : reading.since().toEpochMilli();
    if (at - since <= EvidenceSpan.SLACK_MILLIS) {
      side.deadLetters.add(at, arrivals);
    } else if (since >= span.from() - EvidenceSpan.SLACK_MILLIS) {
      side.deadLetters.add(at, Math.max(0, arrivals - side.failures.between(since, at)));
    }
  }

  /** Saves memory by keeping less detail of what happened before that time. */
  public void compact(long before) {
    sides.values().forEach(side -> side.compact(before));
  }

  public void write(DataOutput out) throws IOException {
    for (SideActivity side : sides.values()) {
      side.write(out);
    }
  }

  public void read(DataInput in) throws IOException {
    for (SideActivity side : sides.values()) {
      side.read(in);
    }
  }
}
