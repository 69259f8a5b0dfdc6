package dev.turnout.comparator.evidence;

import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.summary.MessageResult;
import dev.turnout.comparator.evidence.summary.MessageSummary;
import java.util.List;

/** Decides whether a pair that failed on one side only is a real difference or a shared outage. */
final class OneSidedFailure {
  /** Time for an outage to show on the other side after its first failure on this one. */
  private static final long LEAST_WAIT_MILLIS = 80_000;

  private final MessageResult failure;
  private final MessageResult success;
  private final SideActivity failing;
  private final SideActivity other;
  private final long failedAt;

  OneSidedFailure(MessageSummary.Pair pair, RouteActivity activity) {
    failure = pair.shadow().failed() ? pair.shadow() : pair.live();
    success = pair.shadow().failed() ? pair.live() : pair.shadow();
    failing = activity.of(failure.side());
    other = activity.of(success.side());
    failedAt = endOf(failure);
  }

  private static long endOf(MessageResult run) {
    return Math.max(run.reportedAt(), run.routedAt());
  }

  /** The counter that this pair belongs in. */
  BinCounter event(long now, long maturity) {
    if (!failure.attempted()) {
      return BinCounter.DIFFERING_PAIRS;
    }
    List<String> scopes = List.of(OutageDetector.ROUTE, other.outages.scopeOf(failure.jobType()));
    if (scopes.stream().anyMatch(this::straddlesAnOutage)) {
      return BinCounter.OUTAGE_PAIRS;
    }
    if (scopes.stream().anyMatch(scope -> other.outages.at(scope, failedAt).troubled())) {
      return BinCounter.TROUBLED_PAIRS;
    }
    long age = now - Math.max(failure.heardAt(), success.heardAt());
    return age < Math.min(EvidenceTally.PATIENCE * maturity, waitMillis(scopes.get(1), maturity))
        ? BinCounter.UNDECIDED_PAIRS
        : BinCounter.DIFFERING_PAIRS;
  }

  /** Whether the other side was down at the failure, and the failing side up at the success. */
  private boolean straddlesAnOutage(String scope) {
    return other.outages.at(scope, failedAt).down()
        && failing.outages.at(scope, endOf(success)).up();
  }

  private long waitMillis(String scope, long maturity) {
    boolean otherIsBehind =
        other.outages.lastAt() < failedAt + LEAST_WAIT_MILLIS
            && other.owesOutcomes(LEAST_WAIT_MILLIS);
    if (otherIsBehind || other.outages.hasHardlyWorked()) {
      return Long.MAX_VALUE;
    }
    boolean otherIsFailing =
        other.outages.lastWasBad()
            || other.outages.failures(failedAt, failedAt + LEAST_WAIT_MILLIS) > 0;
    FailureCount since = failing.outages.after(scope, failedAt);
    long onAQuietRoute =
        since.bad() < since.all() ? 0 : other.outages.untilNextFew(scope, failedAt);
    return Math.max(
        onAQuietRoute, otherIsFailing ? maturity : Math.min(maturity, LEAST_WAIT_MILLIS));
  }
}
