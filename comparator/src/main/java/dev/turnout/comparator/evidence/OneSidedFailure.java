package dev.turnout.comparator.evidence;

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

  OneSidedFailure(MessageSummary.Pair pair, Activity activity) {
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
  Event event(long now, long maturity) {
    if (!failure.attempted()) {
      return Event.DIFFERING_PAIRS;
    }
    List<String> scopes = List.of(Outages.ROUTE, other.outages.scopeOf(failure.jobType()));
    if (scopes.stream().anyMatch(this::straddlesAnOutage)) {
      return Event.OUTAGE_PAIRS;
    }
    if (scopes.stream().anyMatch(scope -> other.outages.at(scope, failedAt).troubled())) {
      return Event.TROUBLED_PAIRS;
    }
    long age = now - Math.max(failure.heardAt(), success.heardAt());
    return age < Math.min(Tally.PATIENCE * maturity, waitMillis(scopes.get(1), maturity))
        ? Event.UNDECIDED_PAIRS
        : Event.DIFFERING_PAIRS;
  }

  /** Whether the other side was down at the failure, and the failing side up at the success. */
  private boolean straddlesAnOutage(String scope) {
    return other.outages.at(scope, failedAt).down()
        && failing.outages.at(scope, endOf(success)).up();
  }

  private long waitMillis(String scope, long maturity) {
    boolean unheard =
        other.outages.lastAt() < failedAt + LEAST_WAIT_MILLIS
            && other.owesOutcomes(LEAST_WAIT_MILLIS);
    if (unheard || other.outages.hasHardlyWorked()) {
      return Long.MAX_VALUE;
    }
    boolean stirring =
        other.outages.lastWasBad()
            || other.outages.failures(failedAt, failedAt + LEAST_WAIT_MILLIS) > 0;
    Spell since = failing.outages.after(scope, failedAt);
    long onAQuietRoute =
        since.bad() < since.all() ? 0 : other.outages.untilNextFew(scope, failedAt);
    return Math.max(onAQuietRoute, stirring ? maturity : Math.min(maturity, LEAST_WAIT_MILLIS));
  }
}
