package dev.turnout.comparator.evidence;

import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import java.util.function.Function;

/**
 * Everything that the checks read about a route, apart from the user's tables.
 *
 * @param readingsFrom where the readings of queues start; the guard looks only at recent ones
 */
public record RouteEvidence(
    RouteConfig route,
    EvidenceSpan span,
    RouteActivity activity,
    EvidenceTally tally,
    LegacyBaseline baseline,
    RouteReadings readings,
    long readingsFrom) {

  public static boolean hasDlq(RouteConfig route, Side side) {
    SideConfig config = route.sides().get(side);
    return route.topology().dlqs().containsKey(side)
        || (config != null && config.failureTable() != null);
  }

  public SideActivity activity(Side side) {
    return activity.of(side);
  }

  public Bins bins() {
    return tally.bins();
  }

  public VersionHistory.Present version(Side side) {
    return activity.of(side).versions.present();
  }

  /** When a side's evidence starts: with the period, or later with its present version. */
  public long from(Side side) {
    return Math.min(span.to(), Math.max(span.from(), version(side).noticedAt()));
  }

  /** Totals one of a side's counts from {@link #from} to the end of the period. */
  public long count(Side side, Function<SideActivity, TimedCounts> what) {
    return what.apply(activity.of(side)).between(from(side), span.to());
  }
}
