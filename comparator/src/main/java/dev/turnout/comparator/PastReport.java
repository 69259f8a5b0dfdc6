package dev.turnout.comparator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.SideReport;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** An earlier nightly report. It is read as a JSON tree, so that any Turnout version's works. */
record PastReport(LocalDate date, JsonNode json) {
  /** False when its end is missing or unreadable, so that an older report is used. */
  boolean endsBefore(Instant time) {
    try {
      return Instant.parse(json.path("to").asText()).isBefore(time);
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  /** Sentences on what has changed for a route since this report. */
  List<String> changes(String name, RouteReport now) {
    JsonNode then = json.path("routes").path(name);
    if (then.isMissingNode()) {
      return List.of("The report of " + date + " did not have this route.");
    }
    List<String> changes = new ArrayList<>();
    changed(changes, "The verdict", then.path("verdict").asText(), now.verdict().label());
    changed(changes, "The share", percent(then.path("share").decimalValue()), percent(now.share()));
    changed(
        changes, "The mirror", percent(then.path("mirror").decimalValue()), percent(now.mirror()));
    now.sides()
        .forEach((side, report) -> side(changes, side, then.path("sides").path(side), report));
    now.rows().forEach((table, rows) -> rows(changes, table, then.path("rows").path(table), rows));
    if (now.effects() != null) {
      rows(changes, "effects", then.path("effects"), now.effects());
    }
    if (now.changes() != null) {
      changed(
          changes,
          "Rewound messages that differ",
          ReportText.number(then.path("changes").path("mismatched").asLong()),
          ReportText.number(now.changes().mismatched()));
    }
    now.jobTypes()
        .forEach((type, sides) -> jobType(changes, type, then.path("job_types").path(type), sides));
    changes.add(
        0,
        changes.isEmpty()
            ? "Nothing of note since the report of " + date + "."
            : "Against the report of " + date + ":");
    return changes;
  }

  private static void side(List<String> changes, String name, JsonNode then, SideReport now) {
    if (then.isMissingNode()) {
      return;
    }
    long failed = then.path("failed").asLong();
    Double rate = ReportText.rate(failed, failed + then.path("success").asLong());
    if (rate != null && now.errorRate() != null) {
      changed(
          changes,
          "The " + name + " side's error rate",
          ReportText.percent(rate),
          ReportText.percent(now.errorRate()));
    }
    changed(
        changes,
        "Missing messages on the " + name + " side",
        ReportText.number(then.path("missing").path("count").asLong()),
        ReportText.number(now.missing().count()));
  }

  private static void rows(List<String> changes, String name, JsonNode then, RowsReport now) {
    if (now.compared() == 0) {
      return;
    }
    Set<String> before = new TreeSet<>();
    then.path("differences")
        .forEach(
            found ->
                before.add(cause(found.path("column").asText(), found.path("cause").asText())));
    Set<String> after = new TreeSet<>();
    now.differences().forEach(found -> after.add(cause(found.column(), found.cause())));
    after.stream()
        .filter(found -> !before.contains(found))
        .forEach(found -> changes.add("New in " + name + ": " + found + "."));
    before.stream()
        .filter(found -> !after.contains(found))
        .forEach(found -> changes.add("Gone from " + name + ": " + found + "."));
  }

  private static void jobType(
      List<String> changes, String type, JsonNode then, Map<String, JobTypeReport> now) {
    if (then.isMissingNode()) {
      changes.add("New job type: " + type + ".");
      return;
    }
    now.forEach(
        (side, report) ->
            report.errorTypes().keySet().stream()
                .filter(error -> !then.path(side).path("error_types").has(error))
                .forEach(
                    error ->
                        changes.add(
                            "New error on the " + side + " side: " + error + " in " + type + ".")));
  }

  private static String cause(String column, String cause) {
    return column + " (" + cause.replace('_', ' ') + ")";
  }

  private static String percent(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString() + "%";
  }

  private static void changed(List<String> changes, String what, String before, String after) {
    if (!before.equals(after)) {
      changes.add(what + " went from " + before + " to " + after + ".");
    }
  }
}
