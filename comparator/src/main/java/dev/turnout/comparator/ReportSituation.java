package dev.turnout.comparator;

import dev.turnout.brokers.QueueRef;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RolloutReport;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.situation.RouteFacts;
import dev.turnout.comparator.situation.RouteFacts.QueueTrouble;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.HistoryEntry;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Tells a route's situation at the end of a period, and adds what only a report knows. */
record ReportSituation(RouteConfig route, RouteReport report, DateTimeFormatter times) {
  Situation tell() {
    RolloutReport rollout = report.rollout();
    RouteFacts.Plan plan = route.plan() == null ? null : plan(route.plan());
    Situation told =
        Situation.of(
            new RouteFacts(
                route.name(),
                new RouteFacts.Traffic(
                    report.share(),
                    report.mirror(),
                    rollout.fileShare(),
                    plan != null && rollout.fileShare().compareTo(report.share()) > 0
                        ? "the plan has not got that far"
                        : null),
                stop(rollout.rollback()),
                stop(rollout.freeze()),
                new RouteFacts.Evidence(
                    report.verdict(), report.checks(), ReportFindings.brief(report)),
                plan,
                stalledQueues(),
                times));
    return new Situation(
        told.severity(),
        told.headline(),
        told.problems(),
        rollout.since() == null
            ? "No router had run on this store. By the file, " + told.traffic()
            : told.traffic() + clearedRollback(),
        told.differences(),
        next(plan).orElse(told.next()),
        told.actions());
  }

  /** Empty unless a report must put it otherwise than a page that watches the routers. */
  private Optional<String> next(RouteFacts.@Nullable Plan plan) {
    if (report.rollout().since() == null) {
      return Optional.of("Nothing is routed or guarded until `turnout run` starts.");
    }
    return plan != null
            && plan.next() != null
            && plan.waitsFor().isEmpty()
            && report.rollout().rollback() == null
        ? Optional.of(
            "The plan climbs to %s%% once this step has passed and its hold is over. `turnout status` says when."
                .formatted(plan.next()))
        : Optional.empty();
  }

  /** Of the running system, a report knows only the queues that had stopped moving by its end. */
  private RouteFacts.@Nullable Live stalledQueues() {
    List<QueueTrouble> stalled = new ArrayList<>();
    for (Side side : Side.values()) {
      QueueRef queue = route.topology().queue(side);
      OptionalDouble age = report.timeline().stalledFor(side.label());
      if (queue != null && age.isPresent()) {
        String waiting = "the oldest had waited " + ReportText.millis(1000 * age.getAsDouble());
        stalled.add(
            new QueueTrouble(
                side, QueueTrouble.Kind.STALLED, new RouteFacts.Backlog(queue.name(), waiting)));
      }
    }
    return stalled.isEmpty()
        ? null
        : new RouteFacts.Live(
            null, RouteFacts.Routers.ROUTING, List.of(), stalled, null, false, true, 0, null, null);
  }

  /** Names only what time cannot cure: the guard's progress on a step is not in the history. */
  private RouteFacts.Plan plan(PlanConfig plan) {
    Percent share = Percent.of(report.share());
    Percent next =
        plan.steps().stream().filter(step -> step.isAbove(share)).findFirst().orElse(null);
    if (next == null) {
      return new RouteFacts.Plan(null, List.of(), null);
    }
    Percent allowed = route.split().share();
    List<String> waitsFor = List.of();
    if (report.rollout().freeze() != null) {
      waitsFor = List.of("`turnout resume`");
    } else if (plan.paused()) {
      waitsFor = List.of("`paused` to be taken out of the file");
    } else if (!allowed.isAbove(share)) {
      waitsFor = List.of("a `share` above " + share + " in the file");
    }
    return new RouteFacts.Plan(
        PlanConfig.nameOf(allowed.isAbove(share) ? next.min(allowed) : next), waitsFor, null);
  }

  private String clearedRollback() {
    List<HistoryEntry> rollbacks =
        report.history().stream().filter(RolloutReport::isRollback).toList();
    if (rollbacks.isEmpty() || report.rollout().rollback() != null) {
      return "";
    }
    HistoryEntry last = rollbacks.get(rollbacks.size() - 1);
    return " The route has been resumed after %s in this period, the last at %s."
        .formatted(ReportText.count(rollbacks.size(), "rollback"), times.format(last.at()));
  }

  private static RouteFacts.@Nullable Stop stop(@Nullable HistoryEntry entry) {
    return entry == null
        ? null
        : new RouteFacts.Stop(entry.at(), RolloutReport.isByGuard(entry), entry.text());
  }
}
