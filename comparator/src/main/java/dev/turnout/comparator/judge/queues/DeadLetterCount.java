package dev.turnout.comparator.judge.queues;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One side's dead-letter arrivals in a period. Each reading counts what arrived since the last good
 * one, so a gap between readings loses no arrivals, only their times.
 */
public final class DeadLetterCount {

  private record Arrived(long from, long to, long count) {}

  private final EvidenceSpan span;
  private final List<Arrived> arrivals = new ArrayList<>();
  private final @Nullable String doubt;
  private final boolean known;

  /** {@code activeFrom} is when the side could first have produced a dead letter. */
  public DeadLetterCount(Iterable<SideReading> readings, EvidenceSpan span, long activeFrom) {
    this.span = span;
    long first = Long.MAX_VALUE;
    long last = Long.MIN_VALUE;
    String failure = null;
    String brokerDoubt = null;
    boolean counted = false;
    for (SideReading reading : readings) {
      long at = reading.at().toEpochMilli();
      long since = reading.since() == null ? at : reading.since().toEpochMilli();
      if (!span.open() && last >= span.to()) {
        break;
      }
      boolean pending = DeadLetterCounter.PENDING.equals(reading.doubt());
      failure = reading.count() == null || pending ? reading.doubt() : null;
      if (reading.count() != null) {
        first = Math.min(first, since);
        last = pending ? last : at;
        counted |= reading.since() != null;
        brokerDoubt = reading.doubt() == null || pending ? brokerDoubt : reading.doubt();
        if (reading.count() > 0) {
          arrivals.add(
              new Arrived(
                  at - since <= EvidenceSpan.SLACK_MILLIS ? at : since, at, reading.count()));
        }
      }
    }
    boolean current = failure == null && last >= span.to() - EvidenceSpan.SLACK_MILLIS;
    boolean fromStart = first <= activeFrom;
    known = total() > 0 || (current && counted);
    if (failure != null) {
      doubt = "the last reading failed. " + failure;
    } else if (!current) {
      doubt = "nothing has read them at the end of the period.";
    } else if (!fromStart || !counted) {
      doubt = "counting began too late.";
    } else {
      doubt = brokerDoubt == null ? null : brokerDoubt + ".";
    }
  }

  /** Null when unknown. */
  public @Nullable Long arrivals() {
    return known ? total() : null;
  }

  /** Why the count may be too low; null when it is complete. */
  public @Nullable String doubt() {
    return doubt;
  }

  private long total() {
    return arrivals.stream().filter(this::within).mapToLong(Arrived::count).sum();
  }

  private boolean within(Arrived arrived) {
    return arrived.from() >= span.from()
        && (span.open() || arrived.to() <= span.to() + EvidenceSpan.SLACK_MILLIS);
  }

  Check judge(CheckLimit limit, long most, Duration length) {
    long window = length.toMillis();
    Arrived certain = new Arrived(span.from(), span.to(), 0);
    long possible = 0;
    for (int i = 0; i < arrivals.size(); i++) {
      Arrived end = arrivals.get(i);
      // Even if spread evenly over a long gap, at least this many arrivals fall in one window.
      long windows = Math.max(1, (end.to() - end.from() + window - 1) / window);
      long sure = within(end) ? (end.count() + windows - 1) / windows : 0;
      long maybe = end.count();
      for (int j = i - 1; j >= 0 && arrivals.get(j).to() > end.from() - window; j--) {
        Arrived earlier = arrivals.get(j);
        maybe += earlier.count();
        sure += within(earlier) && earlier.from() > end.to() - window ? earlier.count() : 0;
      }
      possible = Math.max(possible, maybe);
      if (sure > certain.count()) {
        certain =
            new Arrived(
                Math.max(span.from(), Math.min(end.from(), end.to() - window)), end.to(), sure);
      }
    }
    String seen =
        "%s arrived from the %s within %s"
            .formatted(
                ReportText.count(certain.count(), "dead letter"),
                requireNonNull(limit.side()).label(),
                ReportText.duration(length));
    if (certain.count() > most) {
      return limit.between(
          certain.from(),
          certain.to(),
          Verdict.ABORT,
          (double) certain.count(),
          seen + ", above " + most + ".");
    }
    if (doubt != null) {
      return limit.unknown(
          "Dead letters of the "
              + requireNonNull(limit.side()).label()
              + " are not fully counted: "
              + doubt);
    }
    if (possible > most) {
      return limit.unknown(
          "%s arrived around a gap in the readings, perhaps within %s."
              .formatted(ReportText.count(possible, "dead letter"), ReportText.duration(length)));
    }
    return limit.between(
        certain.from(), certain.to(), Verdict.PASS, (double) certain.count(), seen + " at worst.");
  }
}
