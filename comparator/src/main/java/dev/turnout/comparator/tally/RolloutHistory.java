package dev.turnout.comparator.tally;

import dev.turnout.comparator.report.RolloutReport;
import dev.turnout.comparator.report.RolloutReport.State;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HistoryEntry;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays a route's history up to a time. The stored state would tell only of the present. */
final class RolloutHistory {
  private final RouteConfig route;
  private final List<HistoryEntry> entries;
  private BigDecimal share;
  private BigDecimal mirror;
  private BigDecimal shareRolledBack = BigDecimal.ZERO;
  private @Nullable Instant since;
  private @Nullable HistoryEntry rollback;
  private @Nullable HistoryEntry freeze;

  RolloutHistory(Store store, RouteConfig route, Instant until) {
    this.route = route;
    share = route.split().share().value();
    mirror = route.split().mirror().value();
    entries = store.history().between(route.name(), Instant.EPOCH, until);
    entries.forEach(this::apply);
  }

  private void apply(HistoryEntry entry) {
    if (RolloutReport.isRollback(entry)) {
      if (rollback == null) {
        shareRolledBack = since == null ? BigDecimal.ZERO : share;
      }
      rollback = entry;
    } else if (entry.cause().equals("resume")) {
      rollback = null;
      freeze = null;
    } else if (entry.cause().equals("freeze") && route.plan() != null) {
      freeze = entry;
    } else if (freeze != null && thaws(entry, freeze)) {
      freeze = null;
    } else if (!entry.startsStep()) {
      // Such an entry has one router's view of the share, which may lag.
      return;
    }
    if (since == null || entry.share().compareTo(share) != 0) {
      since = entry.at();
    }
    share = entry.share();
    mirror = entry.mirror();
  }

  /** A new version of the side that was at fault lifts a freeze, and a frozen plan never climbs. */
  private static boolean thaws(HistoryEntry entry, HistoryEntry freeze) {
    return entry.cause().equals("plan")
        || (entry.cause().equals("version") && isOfShadow(entry) == isOfShadow(freeze));
  }

  private static boolean isOfShadow(HistoryEntry entry) {
    return entry.text().startsWith("the shadow ");
  }

  /** The share in effect, or the file's if no router had run. */
  BigDecimal share() {
    return share;
  }

  BigDecimal mirror() {
    return mirror;
  }

  List<HistoryEntry> from(Instant start) {
    return entries.stream().filter(entry -> !entry.at().isBefore(start)).toList();
  }

  RolloutReport report() {
    return new RolloutReport(
        route.split().share().value(),
        route.split().mirror().value(),
        since,
        rollback,
        freeze,
        plan());
  }

  private List<RolloutReport.Step> plan() {
    PlanConfig plan = route.plan();
    if (plan == null || since == null) {
      return List.of();
    }
    Percent at = Percent.of(rollback == null ? share : shareRolledBack);
    return Stream.concat(plan.steps().stream(), Stream.of(at))
        .distinct()
        .sorted()
        .map(
            step ->
                new RolloutReport.Step(
                    PlanConfig.nameOf(step) + (step.isNone() ? "" : "%"), state(step, at)))
        .toList();
  }

  private State state(Percent step, Percent at) {
    if (step.equals(at)) {
      return rollback == null ? State.CURRENT : State.ROLLED_BACK;
    }
    return rollback == null && at.isAbove(step) ? State.DONE : State.AHEAD;
  }
}
