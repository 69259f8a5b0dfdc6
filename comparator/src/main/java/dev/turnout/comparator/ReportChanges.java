package dev.turnout.comparator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RolloutReport;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.store.tables.HistoryEntry;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what has changed for a route since an earlier report. Used once. */
final class ReportChanges {
  private final PastReport past;
  private final String name;
  private final JsonNode then;
  private final RouteReport now;
  private final List<String> changes = new ArrayList<>();
  private long unchanged;

  ReportChanges(PastReport past, String name, RouteReport now) {
    this.past = past;
    this.name = name;
    this.now = now;
    then = past.route(name);
  }

  /** The first introduces the others. */
  List<String> sentences() {
    if (then.isMissingNode()) {
      return List.of("The report of " + past.date() + " did not have this route.");
    }
    changed("The verdict", then.path("verdict").asText(), now.verdict().label());
    limits();
    rollback();
    now.versions().forEach(this::version);
    split("share", now.share());
    split("mirror", now.mirror());
    differences();
    now.sides().forEach(this::side);
    now.jobTypes().forEach(this::jobType);
    String still =
        unchanged == 0
            ? ""
            : " Still there, at about the same rate: "
                + ReportText.count(unchanged, "difference")
                + ".";
    changes.add(
        0,
        (changes.isEmpty() ? "Nothing new since" : "This is what changed since")
            + " the report of "
            + past.date()
            + "."
            + still);
    return changes;
  }

  /** One limit that stays broken keeps the verdict the same, whatever else breaks. */
  private void limits() {
    Set<String> before =
        then.path("checks")
            .valueStream()
            .filter(check -> check.path("status").asText().equals(Verdict.ABORT.label()))
            .map(check -> limit(check.path("name").asText(), check.path("side").textValue()))
            .collect(Collectors.toSet());
    List<String> broken =
        now.checks().stream()
            .filter(Check::aborts)
            .map(check -> limit(check.name(), check.side() == null ? null : check.side().label()))
            .distinct()
            .filter(limit -> !before.contains(limit))
            .toList();
    if (!broken.isEmpty()) {
      changes.add("Newly over its limit: " + ReportText.some(broken) + ".");
    }
  }

  private static String limit(String check, @Nullable String side) {
    return side == null ? check : check + " on the " + side + " side";
  }

  private void rollback() {
    Instant since = past.to().orElseThrow();
    HistoryEntry inForce = now.rollout().rollback();
    boolean rolledBack =
        Stream.concat(now.history().stream(), Stream.ofNullable(inForce))
            .anyMatch(entry -> RolloutReport.isRollback(entry) && entry.at().isAfter(since));
    if (rolledBack) {
      changes.add("The route was rolled back" + (inForce == null ? ", and resumed." : "."));
    } else if (inForce == null && past.wasRolledBack(name)) {
      changes.add("The route was resumed.");
    }
  }

  private void version(String side, String version) {
    JsonNode before = then.path("versions").path(side);
    if (before.isTextual()) {
      changed("The " + side + "'s version", before.asText(), version);
    }
  }

  private void split(String field, BigDecimal value) {
    past.inEffect(name, field)
        .ifPresent(
            before -> changed("The " + field, ReportText.share(before), ReportText.share(value)));
  }

  private void differences() {
    boolean sameLive =
        then.path("live_side").asText("legacy").equalsIgnoreCase(now.liveSide().name());
    LiveSide live = sameLive ? now.liveSide() : LiveSide.BOTH;
    DifferenceKinds before = new DifferenceKinds(then, then, live);
    DifferenceKinds after = new DifferenceKinds(ReportJson.MAPPER.valueToTree(now), then, live);
    after
        .found()
        .forEach(
            (kind, rate) -> {
              DifferenceKinds.Rate old = before.found().get(kind);
              if (old == null) {
                changes.add("New: " + kind.words() + rate.words() + ".");
              } else if (rate.isFarAbove(old) || old.isFarAbove(rate)) {
                changes.add(
                    "%s common: %s%s, against before%s."
                        .formatted(
                            rate.isFarAbove(old) ? "More" : "Less",
                            kind.words(),
                            rate.words(),
                            old.words()));
              } else {
                unchanged++;
              }
            });
    for (DifferenceKinds.Kind kind : before.found().keySet()) {
      if (!after.found().containsKey(kind)) {
        changes.add(
            (after.lookedFor(kind) ? "Gone: " : "No longer compared: ") + kind.words() + ".");
      }
    }
  }

  private void side(String label, SideReport side) {
    JsonNode before = then.path("sides").path(label);
    long failed = before.path("failed").asLong();
    long finished = failed + before.path("success").asLong();
    if (finished > 0 && side.errorRate() != null) {
      changed(
          "The " + label + " side's error rate",
          ReportText.percent(ReportText.rate(failed, finished)),
          ReportText.percent(side.errorRate()));
    } else if (finished > 0) {
      changes.add(
          "The %s side finished nothing, against %s before."
              .formatted(label, ReportText.count(finished, "message")));
    }
  }

  private void jobType(String type, Map<String, JobTypeReport> sides) {
    JsonNode before = then.path("job_types").path(type);
    if (before.isMissingNode()) {
      changes.add("New job type: " + type + ".");
      return;
    }
    sides.forEach(
        (side, report) ->
            report.errorTypes().keySet().stream()
                .filter(error -> !before.path(side).path("error_types").has(error))
                .forEach(
                    error ->
                        changes.add(
                            "New error on the " + side + " side: " + error + " in " + type + ".")));
  }

  private void changed(String what, String before, String after) {
    if (!before.equals(after)) {
      changes.add(what + " went from " + before + " to " + after + ".");
    }
  }
}
