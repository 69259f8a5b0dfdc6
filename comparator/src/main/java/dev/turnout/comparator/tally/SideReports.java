package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.judge.Judge;
import dev.turnout.comparator.judge.queues.SideReadings;
import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Converts the sides' tallies into the report's records.
 *
 * @param sides those that the report shows, and always legacy
 */
record SideReports(
    Map<Side, SideTally> sides, Judge judge, NameTable names, RouteConfig route, ZoneId zone) {

  Map<String, SideReport> sides(boolean ledger) {
    Map<String, SideReport> reports = new LinkedHashMap<>();
    sides.forEach((side, tally) -> reports.put(side.label(), side(tally, ledger)));
    return reports;
  }

  private SideReport side(SideTally tally, boolean ledger) {
    SideReadings seen = judge.readings(tally.side);
    boolean dlq = RouteEvidence.hasDlq(route, tally.side);
    SideReport.Accounting all = tally.accounting();
    OutcomeCounts outcomes = tally.outcomes;
    boolean compared = tally.side != Side.LEGACY;
    return new SideReport(
        outcomes.messages,
        outcomes.attempts,
        outcomes.success,
        outcomes.failed,
        outcomes.retries,
        tally.unrouted,
        ledger ? all : null,
        all.untracked() + all.moved() == all.routed()
            ? null
            : ReportText.rate(all.succeeded() + all.failed(), all.routed() - all.moved()),
        dlq ? seen.deadLetters().arrivals() : null,
        dlq ? seen.deadLetters().doubt() : null,
        seen.queueAge().worst().map(point -> point.ageMillis() / 1000.0).orElse(null),
        seen.queueAge().estimated(),
        tally.missing.result(),
        tally.twice.result(),
        tally.counts.badLines,
        tally.counts.badLineSamples(),
        compared ? unseenJobTypes(tally) : List.of(),
        compared ? unseenHours(tally) : List.of(),
        tally.counts.skipped);
  }

  private List<String> unseenJobTypes(SideTally side) {
    return requireNonNull(sides.get(Side.LEGACY)).jobTypes.keySet().stream()
        .filter(type -> type != NameTable.NONE && type != NameTable.OTHER)
        .filter(
            type -> {
              JobTypeTally here = side.jobTypes.get(type);
              return here == null || here.outcomes.success + here.outcomes.failed == 0;
            })
        .map(names::of)
        .sorted()
        .toList();
  }

  private List<Integer> unseenHours(SideTally side) {
    Set<Integer> seen =
        side.finishes.bins().keySet().stream()
            .map(time -> Instant.ofEpochMilli(time).atZone(zone).getHour())
            .collect(Collectors.toSet());
    return IntStream.range(0, 24).boxed().filter(hour -> !seen.contains(hour)).toList();
  }

  Map<String, Map<String, JobTypeReport>> jobTypes() {
    Map<String, Map<String, JobTypeReport>> types = new TreeMap<>();
    sides.forEach(
        (side, tally) -> {
          // Dead letters are shown by job type only if every one that arrived could be read.
          Long arrivals = judge.readings(side).deadLetters().arrivals();
          long read = tally.counts.deadLetters.values().stream().mapToLong(n -> n).sum();
          boolean allRead =
              RouteEvidence.hasDlq(route, side) && arrivals != null && read >= arrivals;
          tally.jobTypes.forEach(
              (type, counts) ->
                  types
                      .computeIfAbsent(names.of(type), added -> new LinkedHashMap<>())
                      .put(side.label(), counts.report(names, allRead)));
        });
    Map<String, Map<String, JobTypeReport>> busiestFirst = new LinkedHashMap<>();
    types.entrySet().stream()
        .sorted(Comparator.comparingLong(type -> -traffic(type.getValue())))
        .forEach(type -> busiestFirst.put(type.getKey(), type.getValue()));
    return busiestFirst;
  }

  private static long traffic(Map<String, JobTypeReport> sides) {
    return sides.values().stream()
        .mapToLong(side -> Math.max(side.routed(), side.messages()))
        .sum();
  }
}
