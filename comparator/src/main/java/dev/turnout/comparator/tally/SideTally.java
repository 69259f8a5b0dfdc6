package dev.turnout.comparator.tally;

import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.join.Leg;
import dev.turnout.comparator.join.Trail;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import dev.turnout.store.Entry;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Accounts for every message of one side. */
final class SideTally {

  final Side side;
  final SideCounts counts;
  final OutcomeCounts outcomes = new OutcomeCounts();
  final Map<Integer, JobTypeTally> jobTypes = new HashMap<>();
  final Examples missing;
  final Examples twice;
  final OutcomeSeries finishes;
  long unrouted;

  private final Scan scan;
  private final Span span;

  private long succeeded;
  private long moved;
  private long failed;
  private long pending;
  private long repeats;
  private long namesakes;

  SideTally(Side side, Scan scan, Span span, AbortLimits limits) {
    this.side = side;
    this.scan = scan;
    this.span = span;
    counts = scan.of(side);

    missing = new Examples(scan.names);
    twice = new Examples(scan.names);
    finishes = new OutcomeSeries(limits.window(), span.to() - Math.min(span.to(), scan.firstTime));
    counts.deadLetters.forEach((type, count) -> jobType(type).deadLetters += count);
  }

  /** Returns whether the message belongs to the period on this side. */
  boolean add(Trail trail) {
    Leg leg = trail.leg(side);
    Entry routed = leg.routed();
    Entry last = leg.last();
    boolean routedInside = routed != null && span.contains(routed.time());
    if (!routedInside && (last == null || !span.contains(timeOf(last, routed)))) {
      return false;
    }
    JobTypeTally type = jobType(trail.jobType());

    if (routed != null && routedInside) {
      type.routed++;
      if (isMoved(trail, leg, routed)) {
        moved++;
      } else {
        account(trail, leg, routed);
      }
    }
    if (last != null) {
      type.add(leg);
      count(trail, leg, last);
    }
    return true;
  }

  private boolean isMoved(Trail trail, Leg leg, Entry routed) {
    return scan.reader.moved(trail, side)
        || (side == Side.CANDIDATE && leg.finish() == null && scan.reclaims.take(routed));
  }

  private void account(Trail trail, Leg leg, Entry routed) {
    boolean done = leg.finish() != null;
    boolean old = scan.mature(routed.time());
    if (done) {
      failed += leg.failed() ? 1 : 0;
      succeeded += leg.failed() ? 0 : 1;
    } else if (old) {
      missing.add(trail, leg);
    } else {
      pending++;
    }
    repeats += leg.repeats() - scan.reader.resends(trail, side);
    namesakes += leg.namesakes();
  }

  private void count(Trail trail, Leg leg, Entry last) {
    Entry routed = leg.routed();
    long time = Math.max(span.from(), timeOf(last, routed));
    outcomes.add(leg);

    if (leg.successes() > 1 + leg.namesakes()) {
      twice.add(trail, leg);
    }
    boolean done = leg.finish() != null;
    boolean named = last.has(Entry.Text.ID);
    unrouted += routed == null && (done || named) ? 1 : 0;
    if (done) {
      finishes.add(time, leg.failed());
    }
  }

  /** An outcome with no time gets its routing time, or a file read late would fill one window. */
  private static long timeOf(Entry outcome, @Nullable Entry routed) {
    return outcome.timed() || routed == null ? outcome.time() : routed.time();
  }

  private JobTypeTally jobType(int type) {
    return jobTypes.computeIfAbsent(
        scan.names.listed(type), added -> new JobTypeTally(jobTypes.size()));
  }

  SideReport.Accounting accounting() {
    long lost = missing.result().count();
    long untracked = counts.untracked + namesakes;
    return new SideReport.Accounting(
        succeeded + failed + pending + lost + moved + untracked,
        succeeded,
        failed,
        pending,
        lost,
        moved,
        untracked,
        counts.sampledOut,
        repeats);
  }
}
