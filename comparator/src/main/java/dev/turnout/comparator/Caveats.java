package dev.turnout.comparator;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.config.Percent;
import dev.turnout.config.Retention;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the report's notes on what a route's evidence does not cover. */
final class Caveats {

  private final List<String> notes;

  private Caveats(List<String> notes) {
    this.notes = notes;
  }

  static List<String> of(
      RouteReport report, RouteConfig route, Retention retention, EvidenceSpan span) {
    Caveats caveats = new Caveats(new ArrayList<>(report.notes()));
    caveats.route(report, route);
    report.sides().forEach(caveats::side);
    caveats.when(
        span.now() - span.from() > retention.evidence().toMillis(),
        "The store keeps evidence for "
            + ReportText.count(retention.evidence().toDays(), "day")
            + ", which is less than the period.");
    return caveats.notes;
  }

  private void route(RouteReport report, RouteConfig route) {
    SideReport legacy = requireNonNull(report.sides().get(Side.LEGACY.label()));
    when(
        legacy.accounting() == null,
        "The router recorded no message in the period, so outcomes stand alone and coverage is unknown.");
    when(
        legacy.attempts() == 0, "Legacy reported no outcome, so there is nothing to compare with.");
    SideReport candidate = report.sides().get(Side.CANDIDATE.label());
    when(
        report.share().signum() > 0 && candidate != null && candidate.attempts() == 0,
        "The share is "
            + ReportText.share(report.share())
            + ", but the candidate reported no outcome.");
    when(
        route.rows().isEmpty() && report.rows().isEmpty() && route.capture() == null,
        "No rows were compared; add `capture` to the route.");
    if (report.changes() != null) {
      report.changes().omissions().ifPresent(notes::add);
    }
    report
        .versions()
        .forEach(
            (side, version) ->
                notes.add(
                    "Version %s of the %s is judged and compared; the counts of messages and job types include earlier ones."
                        .formatted(version, side)));
    when(
        candidate != null
            && candidate.attempts() > 0
            && isSilentShadow(report.sides().get(Side.SHADOW.label())),
        "The shadow is sent copies and has reported none, so nothing was compared message by message.");
    route
        .rows()
        .forEach(
            rows ->
                when(
                    !rows.sample().equals(Percent.ALL),
                    "The rows of %s are those of a sample of %s%% of the keys."
                        .formatted(rows.name(), rows.sample())));
    report.rows().forEach(this::coverage);
    when(
        route.abort().effectMismatch() != null && lacks(report, "effect_mismatch"),
        "`effect_mismatch` was not judged: in a live split no message has effects on both sides.");
    when(
        report.jobTypes().containsKey(NameTable.OTHER_NAME),
        "There are more than %s job types, so the rest are counted as %s; keep ids out of `job_type`."
            .formatted(ReportText.number((long) NameTable.LISTED_JOB_TYPES), NameTable.OTHER_NAME));

    when(
        route.abort().rowMismatch() != null && lacks(report, "row_mismatch"),
        "`row_mismatch` was not judged: in a live split no key has rows on both sides.");
    when(
        route.abort().dlqArrivals() != null && lacks(report, "dlq_arrivals"),
        "`dlq_arrivals` was not judged: the shadow has no `dlq`.");
    when(
        route.abort().queueAge() != null && lacks(report, "queue_age"),
        "`queue_age` was not judged: the shadow has no queue.");
    when(
        report.replay() != null,
        "Rows and effects are those of each message's latest replay; its outcome is that of its first run, unless the version has changed.");
  }

  private static boolean lacks(RouteReport report, String name) {
    return report.checks().stream().noneMatch(check -> check.name().equals(name));
  }

  private static boolean isSilentShadow(@Nullable SideReport shadow) {
    return shadow != null
        && shadow.attempts() == 0
        && shadow.accounting() != null
        && shadow.accounting().routed() > 0;
  }

  private void coverage(String table, RowsReport rows) {
    Double coverage = rows.coverage();
    when(
        coverage != null && coverage < 1,
        "The rows of %s stand for %s of the finished messages: a key with an unfinished or unmirrored message is left out."
            .formatted(table, ReportText.percent(coverage)));
  }

  private void side(String name, SideReport side) {
    SideReport.Accounting routed = side.accounting();
    if (routed != null) {
      when(
          routed.sampledOut() > 0,
          "The store fell behind, so the ledger holds a sample of whole keys: %s of %s on the %s side are counted but not followed."
              .formatted(
                  ReportText.number(routed.sampledOut()),
                  ReportText.count(routed.routed(), "message"),
                  name));
      long nameless = routed.untracked() - routed.sampledOut();
      when(
          nameless > 0,
          "No id of their own, and so no coverage, for %s on the %s side; see the route's `id`."
              .formatted(ReportText.count(nameless, "message"), name));
      when(
          side.unrouted() > routed.untracked(),
          "The %s side reported on %s that the ledger does not show going there."
              .formatted(name, ReportText.count(side.unrouted(), "message")));
    }
    when(
        side.badLines() > 0,
        "%s from the %s side held no outcome."
            .formatted(ReportText.count(side.badLines(), "line"), name));
    side.skippedCopies()
        .forEach(
            (cause, count) ->
                notes.add(ReportText.count(count, "message") + " not mirrored: " + cause + "."));
    boolean active = side.attempts() > 0;
    when(
        active && side.dlqDoubt() != null,
        "Dead letters of the " + name + " side are not fully counted: " + side.dlqDoubt());
    when(
        active && !side.unseenJobTypes().isEmpty(),
        "Job types that the "
            + name
            + " has not seen: "
            + ReportText.some(side.unseenJobTypes())
            + ".");
    when(
        active && !side.unseenHours().isEmpty(),
        "Hours of the day that the " + name + " has not seen: " + hours(side.unseenHours()) + ".");
  }

  private void when(boolean applies, String note) {
    if (applies) {
      notes.add(note);
    }
  }

  private static String hours(List<Integer> hours) {
    List<String> ranges = new ArrayList<>();
    for (int hour : hours) {
      if (!hours.contains(hour - 1)) {
        int end =
            IntStream.rangeClosed(hour, 24)
                .filter(next -> !hours.contains(next))
                .findFirst()
                .orElseThrow();
        ranges.add(String.format(Locale.ROOT, "%02d:00 to %02d:00", hour, end));
      }
    }
    return String.join(", ", ranges);
  }
}
