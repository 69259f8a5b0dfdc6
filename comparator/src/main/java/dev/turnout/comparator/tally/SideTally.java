package dev.turnout.comparator.tally;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Accounts for every message of one side. */
final class SideTally {

  final Side side;
  final SideCounts counts;
  final OutcomeCounts outcomes = new OutcomeCounts();
  final Map<Integer, JobTypeTally> jobTypes = new HashMap<>();
  final MessageExamples missing;
  final MessageExamples twice;
  final OutcomeSeries finishes;
  long unrouted;

  private final EvidenceScan scan;
  private final EvidenceSpan span;

  private long succeeded;
  private long moved;
  private long failed;
  private long pending;
  private long repeats;
  private long namesakes;

  SideTally(Side side, EvidenceScan scan, EvidenceSpan span, AbortLimits limits) {
    this.side = side;
    this.scan = scan;
    this.span = span;
    counts = scan.of(side);

    missing = new MessageExamples(scan.names);
    twice = new MessageExamples(scan.names);
    finishes = new OutcomeSeries(limits.window(), span.to() - Math.min(span.to(), scan.firstTime));
    counts.deadLetters.forEach((type, count) -> jobType(type).deadLetters += count);
  }

  /** Returns whether the message belongs to the period on this side. */
  boolean add(MessageHistory history) {
    SideHistory onSide = history.onSide(side);
    BlockEntry routed = onSide.routed();
    BlockEntry last = onSide.last();
    boolean routedInside = routed != null && span.contains(routed.time());
    if (!routedInside && (last == null || !span.contains(timeOf(last, routed)))) {
      return false;
    }
    JobTypeTally type = jobType(history.jobType());

    if (routed != null && routedInside) {
      type.routed++;
      if (isMoved(history, onSide, routed)) {
        moved++;
      } else {
        account(history, onSide, routed);
      }
    }
    if (last != null) {
      type.add(onSide);
      count(history, onSide, last);
    }
    return true;
  }

  private boolean isMoved(MessageHistory history, SideHistory onSide, BlockEntry routed) {
    return scan.reader.moved(history, side)
        || (side == Side.CANDIDATE && onSide.finalOutcome() == null && scan.reclaims.take(routed));
  }

  private void account(MessageHistory history, SideHistory onSide, BlockEntry routed) {
    boolean done = onSide.finalOutcome() != null;
    boolean old = scan.mature(routed.time());
    if (done) {
      failed += onSide.failed() ? 1 : 0;
      succeeded += onSide.failed() ? 0 : 1;
    } else if (old) {
      missing.add(history, onSide);
    } else {
      pending++;
    }
    repeats += onSide.repeats() - scan.reader.resends(history, side);
    namesakes += onSide.namesakes();
  }

  private void count(MessageHistory history, SideHistory onSide, BlockEntry last) {
    BlockEntry routed = onSide.routed();
    long time = Math.max(span.from(), timeOf(last, routed));
    outcomes.add(onSide);

    if (onSide.successes() > 1 + onSide.namesakes()) {
      twice.add(history, onSide);
    }
    boolean done = onSide.finalOutcome() != null;
    boolean named = last.has(BlockEntry.Text.ID);
    unrouted += routed == null && (done || named) ? 1 : 0;
    if (done) {
      finishes.add(time, onSide.failed());
    }
  }

  /** An outcome with no time gets its routing time, or a file read late would fill one window. */
  private static long timeOf(BlockEntry outcome, @Nullable BlockEntry routed) {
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
