package dev.turnout.comparator.report;

import dev.turnout.store.tables.HistoryEntry;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One route's part of a report.
 *
 * @param summary the verdict in a sentence
 * @param findings the differences that were found, whether or not the file accepts them
 * @param notes what the evidence does not cover
 * @param proposedLimits lines for under {@code abort}, from legacy's figures, while none is written
 * @param versions the version that was judged, by the label of each side that names one
 * @param share in effect at the end of the period, as is {@code mirror}; the file's if no router
 *     had run
 * @param checks the worst first
 * @param sides by label
 * @param jobTypes by job type, the busiest first, then by side
 * @param liveSide what the shadow was compared with; the fields that say legacy mean this side
 * @param pairs null when nothing was mirrored
 * @param replay null when nothing was replayed
 * @param effects null when no consumer reported any
 * @param changes null for a route without capture
 */
public record RouteReport(
    Verdict verdict,
    String summary,
    List<String> findings,
    List<String> notes,
    List<String> proposedLimits,
    Map<String, String> versions,
    BigDecimal share,
    BigDecimal mirror,
    RolloutReport rollout,
    List<Check> checks,
    Map<String, SideReport> sides,
    Map<String, Map<String, JobTypeReport>> jobTypes,
    NamedMessages processedByBoth,
    LiveSide liveSide,
    @Nullable Pairs pairs,
    @Nullable Pairs replay,
    Map<String, RowsReport> rows,
    @Nullable RowsReport effects,
    @Nullable ChangesReport changes,
    Timeline timeline,
    List<HistoryEntry> history,
    List<String> sinceLastReport) {

  public RouteReport withWords(
      String newSummary,
      List<String> newFindings,
      List<String> newNotes,
      List<String> proposals,
      List<String> news) {
    return new RouteReport(
        verdict,
        newSummary,
        newFindings,
        newNotes,
        proposals,
        versions,
        share,
        mirror,
        rollout,
        checks,
        sides,
        jobTypes,
        processedByBoth,
        liveSide,
        pairs,
        replay,
        rows,
        effects,
        changes,
        timeline,
        history,
        news);
  }
}
