package dev.turnout.comparator.tally.tables;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.judge.equivalence.TableChecks;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowComparer;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.SplitResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Compares a route's tables for the keys of one period, and judges what it finds. Used once. */
public final class TableComparison {
  public record Result(Map<String, RowsReport> reports, List<Check> checks) {}

  /** With more differing rows than this, they are judged as a whole and not by window. */
  private static final long MOST_DATED = 200_000;

  private final Map<String, RowsReport> reports = new LinkedHashMap<>();
  private final List<Check> checks = new ArrayList<>();

  private final RouteEvidence evidence;
  private final WorkedKeys keys;
  private final boolean showValues;
  private final ComparisonProgress progress;

  public TableComparison(
      RouteEvidence evidence, WorkedKeys keys, boolean showValues, ComparisonProgress progress) {
    this.evidence = evidence;
    this.keys = keys;
    this.showValues = showValues;
    this.progress = progress;
  }

  /** {@code judged} has the side under test first. */
  public Result compare(List<Side> judged) {
    Bin shadow = evidence.bins().total(Side.SHADOW);
    Side reference =
        2 * shadow.total(BinCounter.RELEASE_PAIRS) > shadow.total(BinCounter.PAIRS)
            ? Side.CANDIDATE
            : Side.LEGACY;
    keys.pairWith(reference);
    for (RowsConfig config : evidence.route().rows()) {
      compare(config, judged, reference);
    }
    return new Result(reports, checks);
  }

  private double successes(Side side) {
    Bin all = evidence.bins().total(side);
    return all.total(BinCounter.FINISHED) - all.total(BinCounter.FAILED);
  }

  private void compare(RowsConfig config, List<Side> judged, Side reference) {
    AbortLimits limits = evidence.route().abort();
    Side underTest = judged.get(0);
    RowComparer comparer =
        new RowComparer(
            config,
            keys,
            (read, compared) ->
                progress.reached(
                    config.name() + ", " + ReportText.count(read, "row") + " read",
                    read == 0 ? 0 : (double) compared / read));
    RowResult result = null;
    SplitResult split = null;
    String problem = null;
    try {
      // With nothing mirrored there are no pairs, unless whole tables are compared outside a
      // router.
      boolean paired =
          judged.contains(Side.SHADOW) || (config.all() && successes(Side.CANDIDATE) == 0);
      result =
          paired
              ? comparer.compare(
                  reference, keys.history(config, evidence.version(Side.SHADOW).name(), progress))
              : null;
      split =
          underTest == Side.CANDIDATE && successes(Side.CANDIDATE) > 0
              ? comparer.compareSplit()
              : null;
    } catch (RowsException e) {
      problem = e.getMessage();
    }
    RowsReport report =
        new RowReports(
                showValues,
                keys.origins(RowReports.routeKeys(result))::get,
                reference == Side.LEGACY ? LiveSide.LEGACY : LiveSide.CANDIDATE)
            .of(result, result == null || config.all() ? null : keys.coverage(), split, problem);
    reports.put(config.name(), report);
    TableChecks table =
        new TableChecks(config, report, result == null ? null : result.acceptance(), limits);
    if (problem != null) {
      checks.add(
          TableChecks.unread(
              "The rows of " + config.name() + " could not be compared: " + problem,
              underTest,
              limits));
    }
    if (result != null) {
      table
          .paired(overTime(config, result), result.inDoubt(), underTest == Side.SHADOW)
          .ifPresent(checks::add);
    }
    if (report.split() != null) {
      table
          .split(report.split(), successes(Side.CANDIDATE) / Math.max(1, successes(Side.LEGACY)))
          .ifPresent(checks::add);
    }
  }

  /** Rows carry no time, so each key's rows are spread evenly over its messages' times. */
  private BinSequence overTime(RowsConfig config, RowResult rows) {
    NavigableMap<Long, Bin> bins = new TreeMap<>();
    Map<String, Integer> messages = new HashMap<>();
    if (rows.differing() > 0 && rows.differing() <= MOST_DATED && !config.all()) {
      keys.mirroredMessages(
          (key, time) -> {
            if (rows.differingRowsOf(key) > 0) {
              messages.merge(key, 1, Integer::sum);
            }
          });
    }
    long dated = messages.keySet().stream().mapToLong(rows::differingRowsOf).sum();
    if (dated == 0 || dated != rows.differing()) {
      Bin all = new Bin();
      all.add(BinCounter.ROWS, 0, (double) rows.compared());
      all.add(BinCounter.DIFFERING_ROWS, 0, (double) rows.differing());
      bins.put(evidence.from(Side.SHADOW), all);
      return new BinSequence(bins);
    }
    long width = Bins.width(evidence.route().abort().window());
    double rowsPerMessage = (double) rows.compared() / keys.comparable();
    keys.mirroredMessages(
        (key, time) -> {
          Bin bin = bins.computeIfAbsent(time - Math.floorMod(time, width), added -> new Bin());
          Integer sharing = messages.get(key);
          bin.add(BinCounter.ROWS, 0, rowsPerMessage);
          bin.add(
              BinCounter.DIFFERING_ROWS,
              0,
              sharing == null ? 0 : (double) rows.differingRowsOf(key) / sharing);
        });
    return new BinSequence(bins);
  }
}
