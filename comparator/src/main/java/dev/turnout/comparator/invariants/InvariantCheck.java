package dev.turnout.comparator.invariants;

import dev.turnout.comparator.invariants.InvariantSnapshot.Breach;
import dev.turnout.comparator.invariants.InvariantSnapshot.Cause;
import dev.turnout.comparator.invariants.InvariantSnapshot.Doubt;
import dev.turnout.comparator.invariants.InvariantSnapshot.Suspicion;
import dev.turnout.comparator.invariants.InvariantSnapshot.Violation;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import dev.turnout.rows.InvariantViolations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns a snapshot into the check for one period. Its text shows no value of the user's rows. */
final class InvariantCheck {
  /** Two snapshots in a row can each catch a different job of a busy key between its commits. */
  private static final int SNAPSHOTS_THAT_HOLD = 3;

  private final String name;
  private final CheckLimit limit;
  private final JudgedPeriod period;
  private final InvariantSnapshot snapshot;
  private final Map<Cause, Long> doubted = new EnumMap<>(Cause.class);
  private long unconfirmed;
  private long inFlight;
  private long maybeForgotten;
  private long others;

  InvariantCheck(String name, JudgedPeriod period, InvariantSnapshot snapshot) {
    this.name = name;
    limit = new CheckLimit("invariant:" + name, Side.CANDIDATE, 0.0, Check.Unit.MESSAGES);
    this.period = period;
    this.snapshot = snapshot;
  }

  /** The check when the query or the ledger failed. A breach that was proven earlier stands. */
  Check unknown(String why) {
    return breach()
        .orElse(limit.unknown("Invariant %s could not be checked: %s.".formatted(name, why)));
  }

  /**
   * {@code route} is the work on all keys together, and {@code forgotten} on all forgotten ones.
   */
  Check of(
      InvariantViolations found,
      Map<Long, KeyWork> work,
      KeyWork route,
      KeyWork forgotten,
      Duration maturity) {
    work.forEach((key, own) -> count(snapshot.of(key), own, route, forgotten, maturity));
    List<String> open = new ArrayList<>();
    if (unconfirmed > 0) {
      open.add(
          "%s may be newly broken by the candidate; the next snapshots decide."
              .formatted(ReportText.count(unconfirmed, "key")));
    }
    if (maybeForgotten > 0) {
      open.add(
          "The candidate may have broken %s with messages that were since forgotten; repair those rows."
              .formatted(ReportText.count(maybeForgotten, "key")));
    }
    doubted.forEach((cause, keys) -> open.add(explain(cause, keys, found.keyColumn())));
    if (route.candidateBeganBy(period.to() - 1)) {
      if (found.keyless() > 0) {
        open.add(
            "%s is NULL in %s, so the key is unknown."
                .formatted(found.keyColumn(), ReportText.count(found.keyless(), "row")));
      }
      if (found.ceiling() != Long.MAX_VALUE) {
        open.add(
            "Only %s are followed; repair older violations, or leave them out of the query."
                .formatted(ReportText.count(InvariantViolations.MAX_KEYS, "key")));
      }
    }
    String returned =
        "Invariant %s returns %s".formatted(name, ReportText.count(found.rows(), "row"));
    Check unbreached =
        open.isEmpty()
            ? limit.whole(Verdict.PASS, 0.0, returned + "." + excused())
            : limit.unknown(returned + ". " + String.join(" ", open) + excused());
    return breach().orElse(unbreached);
  }

  private void count(
      Violation violation, KeyWork own, KeyWork route, KeyWork forgotten, Duration maturity) {
    Suspicion suspicion = violation.suspicion();
    Doubt doubt = violation.doubt();
    boolean suspected = suspicion != null && own.candidateBeganBy(suspicion.seenAt());
    if (doubt != null && concernsPeriod(doubt, own, route)) {
      doubted.merge(doubt.cause(), 1L, Long::sum);
    } else if ((suspicion != null && mayFollow(forgotten, own, suspicion.seenAt()))
        || (doubt != null && mayFollow(forgotten, own, doubt.seenAt()))) {
      maybeForgotten++;
    } else if (suspicion == null || !suspected) {
      others++;
    } else if (holds(suspicion, own, maturity)) {
      unconfirmed++;
    } else {
      inFlight++;
    }
  }

  /** A forgotten key looks like one that had no message when its violation was seen. */
  private static boolean mayFollow(KeyWork forgotten, KeyWork own, long seenAt) {
    return !own.hadMessagesBy(seenAt) && forgotten.candidateBeganBy(seenAt);
  }

  private boolean concernsPeriod(Doubt doubt, KeyWork own, KeyWork route) {
    boolean anyKey =
        doubt.cause() == Cause.SAMPLED
            || (doubt.cause() == Cause.STRAY && !snapshot.keyColumnFits());
    return (anyKey ? route : own).candidateBeganBy(doubt.seenAt());
  }

  /** Whether a suspicion blocks a pass. Some job is nearly always mid-commit, so not all do. */
  private boolean holds(Suspicion suspicion, KeyWork own, Duration maturity) {
    return own.isResting()
        || suspicion.restingLooks() > 0
        || snapshot.at() - suspicion.seenAt() >= maturity.toMillis()
        || (suspicion.looks() >= SNAPSHOTS_THAT_HOLD
            && own.finishedAllRoutedBy(suspicion.seenAt()));
  }

  private static String explain(Cause cause, long count, String column) {
    String keys = ReportText.count(count, "key");
    return switch (cause) {
      case NEW, FIRST_LOOK ->
          "The candidate has worked on %s that no earlier snapshot shows as sound; repair those rows, or leave them out of the query."
              .formatted(keys);
      case SHARED ->
          "Both consumers worked on %s while the violation appeared; find the cause, and repair those rows."
              .formatted(keys);
      case CHANGED ->
          "The older violation of %s changed while the candidate worked; repair it, or select only columns that sound work leaves alone, such as the difference."
              .formatted(keys);
      case SAMPLED ->
          "The ledger left messages out while the violation of %s appeared, so its side is unknown."
              .formatted(keys);
      case STRAY ->
          "No message had %s found in the column %s; set route_key to the column that holds the route's key."
              .formatted(keys, column);
    };
  }

  private String excused() {
    return (others == 0
            ? ""
            : " Not counted: %s that the candidate did not break in this period."
                .formatted(ReportText.count(others, "key")))
        + (inFlight == 0
            ? ""
            : " Not counted yet: %s with a job in flight."
                .formatted(ReportText.count(inFlight, "key")));
  }

  private Optional<Check> breach() {
    return snapshot.breaches().stream()
        .filter(breach -> breach.to() >= period.from() && breach.from() < period.to())
        .reduce(Breach::plus)
        .map(this::abort);
  }

  private Check abort(Breach all) {
    String example = all.messageId() == null ? "" : ", as on message " + all.messageId();
    String detail =
        "Invariant %s was newly violated for %s after the candidate's work%s.%s"
            .formatted(name, ReportText.count(all.keys(), "key"), example, excused());
    return limit.between(all.from(), all.to(), Verdict.ABORT, (double) all.keys(), detail);
  }
}
