package dev.turnout.comparator.judge.queues;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.TimedCounts;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long one side's oldest ready message waited, over a period. Where the broker gives only a
 * depth of n, the oldest is taken to be the nth most recent that the ledger sent there.
 */
public final class QueueAge {
  /** One reading's age. {@code atLeast} means that the ledger ran out, so the true age is more. */
  public record Point(long at, long ageMillis, boolean empty, boolean atLeast) {}

  private final EvidenceSpan span;
  private final TimedCounts sends;
  private final long activeFrom;
  private final List<Point> points = new ArrayList<>();
  private @Nullable String failure;
  private boolean estimated;

  public QueueAge(
      Iterable<SideReading> readings, TimedCounts sends, EvidenceSpan span, long activeFrom) {
    this.span = span;
    this.sends = sends;
    this.activeFrom = activeFrom;
    long lastEmpty = Long.MIN_VALUE;
    for (SideReading reading : readings) {
      long at = reading.at().toEpochMilli();
      if (!span.contains(at)) {
        continue;
      }
      failure = reading.known() ? null : reading.doubt();
      Long depth = reading.count();
      boolean empty = depth != null && depth == 0;
      lastEmpty = empty ? at : lastEmpty;
      if (reading.age() != null || empty) {
        add(new Point(at, reading.age() == null ? 0 : reading.age().toMillis(), empty, false));
      } else if (depth != null) {
        add(estimate(at, depth, lastEmpty));
      }
    }
  }

  /** Drops a point that is no peak between close neighbours, so that a month fits in memory. */
  private void add(Point point) {
    int size = points.size();
    if (size >= 2) {
      Point before = points.get(size - 2);
      Point last = points.get(size - 1);
      if (point.at() - before.at() < EvidenceSpan.SLACK_MILLIS
          && !last.atLeast()
          && last.ageMillis() <= Math.max(before.ageMillis(), point.ageMillis())) {
        points.remove(size - 1);
      }
    }
    points.add(point);
  }

  private Point estimate(long at, long depth, long lastEmpty) {
    estimated = true;
    long sent = sends.until(at);
    if (sent < depth && lastEmpty != Long.MIN_VALUE) {
      return new Point(at, at - lastEmpty, false, false);
    }
    long routedAt = sent == 0 ? at : sends.timeOf(Math.max(1, sent - depth + 1));
    // Nothing has waited since before the queue was last empty, however long ago it was routed.
    return new Point(at, Math.max(0, at - Math.max(routedAt, lastEmpty)), false, sent < depth);
  }

  public List<Point> points() {
    return points;
  }

  public boolean estimated() {
    return estimated;
  }

  public Optional<Point> worst() {
    return points.stream().max(Comparator.comparingLong(Point::ageMillis));
  }

  Check judge(CheckLimit limit, Duration most) {
    String side = requireNonNull(limit.side()).label();
    Point worst = worst().orElse(null);
    if (worst != null && worst.ageMillis() > most.toMillis()) {
      return check(limit, worst, Verdict.ABORT, ", above " + limit.shown() + ".");
    }
    String doubt = doubt(most.toMillis());
    if (worst == null || doubt != null) {
      return limit.unknown("The age of the " + side + " queue is not known throughout: " + doubt);
    }
    return check(limit, worst, Verdict.PASS, " at worst.");
  }

  private Check check(CheckLimit limit, Point point, Verdict status, String ending) {
    String detail =
        "The oldest message in the %s queue had waited %s%s%s"
            .formatted(
                requireNonNull(limit.side()).label(),
                ReportText.millis((double) point.ageMillis()),
                estimated ? " (estimated from depth)" : "",
                ending);
    return limit.between(
        point.at() - point.ageMillis(), point.at(), status, point.ageMillis() / 1000.0, detail);
  }

  private @Nullable String doubt(long most) {
    if (failure != null) {
      return "the last reading failed. " + failure;
    }
    if (points.isEmpty()) {
      return "there is no reading in the period.";
    }
    Point previous = new Point(Math.min(activeFrom, points.get(0).at()), 0, false, false);
    for (Point point : points) {
      if (point.atLeast()) {
        return "it held more messages than the ledger knows of.";
      }
      if (couldHide(previous, point.at(), most)) {
        return gap(previous, point.at());
      }
      previous = point;
    }
    return couldHide(previous, span.to(), most) ? gap(previous, span.to()) : null;
  }

  /** Whether the age could have passed the limit between readings. An empty queue does not age. */
  private boolean couldHide(Point last, long next, long most) {
    long from =
        last.empty()
            ? Math.max(last.at(), sends.nextFrom(last.at()).orElse(activeFrom))
            : last.at();
    return next - from > EvidenceSpan.SLACK_MILLIS && last.ageMillis() + (next - from) > most;
  }

  private static String gap(Point last, long next) {
    return "nothing read it for " + ReportText.millis((double) (next - last.at())) + ".";
  }
}
