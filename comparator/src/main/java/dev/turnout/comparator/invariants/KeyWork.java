package dev.turnout.comparator.invariants;

import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.messages.Side;
import org.jspecify.annotations.Nullable;

/** Sums up the sides' work on one key, to decide which side caused a violation. */
final class KeyWork {
  /** Some logs give whole seconds, so work can seem to have ended before it did. */
  private static final long ROUNDING_MILLIS = 1_000;

  private final JudgedPeriod period;
  private final long recent;
  private @Nullable Work candidateLatest;
  private @Nullable Work candidateFirstRecent;
  private long legacyLatest = Long.MIN_VALUE;
  private long oldestInFlight = Long.MAX_VALUE;
  private long firstRouted = Long.MAX_VALUE;
  private long firstInPeriod = Long.MAX_VALUE;

  KeyWork(JudgedPeriod period, long previousSnapshot) {
    this.period = period;
    recent = previousSnapshot - ROUNDING_MILLIS;
  }

  void add(Work work) {
    firstRouted = Math.min(firstRouted, work.routedAt());
    if (work.endedAt() == Work.IN_FLIGHT) {
      oldestInFlight = Math.min(oldestInFlight, work.routedAt());
    }
    if (work.side() == Side.LEGACY) {
      legacyLatest = Math.max(legacyLatest, work.endedAt());
      return;
    }
    if (candidateLatest == null || work.endedAt() > candidateLatest.endedAt()) {
      candidateLatest = work;
    }
    if (work.endedAt() >= recent
        && (candidateFirstRecent == null || work.endedAt() < candidateFirstRecent.endedAt())) {
      candidateFirstRecent = work;
    }
    if (work.endedAt() >= period.from() && work.routedAt() < period.to()) {
      firstInPeriod = Math.min(firstInPeriod, work.routedAt());
    }
  }

  boolean hadMessages() {
    return firstRouted != Long.MAX_VALUE;
  }

  boolean hadMessagesBy(long time) {
    return firstRouted <= time;
  }

  /**
   * The candidate's first work since the previous snapshot; else its last, unless legacy has had
   * the key since. A query such as "paid ten minutes ago and not invoiced" shows a fault late.
   */
  @Nullable Work suspect() {
    if (candidateFirstRecent != null) {
      return candidateFirstRecent;
    }
    return candidateLatest != null && candidateLatest.endedAt() > legacyLatest
        ? candidateLatest
        : null;
  }

  boolean candidateWorkedRecently() {
    return candidateFirstRecent != null;
  }

  boolean legacyWorkedRecently() {
    return legacyLatest >= recent;
  }

  boolean isResting() {
    return oldestInFlight == Long.MAX_VALUE;
  }

  boolean finishedAllRoutedBy(long time) {
    return oldestInFlight > time;
  }

  /** Whether the candidate's work in the judged period had begun by then. */
  boolean candidateBeganBy(long time) {
    return firstInPeriod <= time;
  }
}
