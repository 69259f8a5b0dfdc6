package dev.turnout.comparator.judge.equivalence;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.NotCompared;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the comparison of one of the user's tables into checks. */
public final class TableChecks {
  private static final double MOST_PENDING = 0.01;
  private static final double LEAST_COVERAGE = 0.2;

  /** The candidate's keys having no rows can abort only if at least this many were expected. */
  private static final int FEWEST_EXPECTED = 30;

  private final RowsConfig config;
  private final RowsReport rows;
  private final MismatchLimit mismatch;

  /** {@code ignore} is the line that accepts all differences, where all of them look generated. */
  public TableChecks(
      RowsConfig config, RowsReport rows, @Nullable String ignore, AbortLimits limits) {
    this.config = config;
    this.rows = rows;
    String otherwise = "";
    if (ignore != null) {
      otherwise =
          ", or better `%s` in `rows.%s`, since those values look generated"
              .formatted(ignore, config.name());
    } else if (!rows.differences().isEmpty()) {
      otherwise = ", or give the column a `tolerance` in `rows.%s`".formatted(config.name());
    }
    mismatch =
        new MismatchLimit(
            "row_mismatch",
            limits.rowMismatch(),
            "row",
            " in " + config.name(),
            otherwise,
            limits.window());
  }

  /** An inconclusive check that says why the comparison failed. */
  public static Check unread(String why, Side side, AbortLimits limits) {
    return new CheckLimit(
            "row_mismatch", side, JudgedSide.rate(limits.rowMismatch()), Check.Unit.FRACTION)
        .unknown(why);
  }

  /**
   * Judges legacy's rows against the shadow's.
   *
   * @param overTime {@link BinCounter#ROWS} and {@link BinCounter#DIFFERING_ROWS}, by their
   *     messages' routing
   * @param inDoubt how many of the rows that were not compared may be the shadow's fault
   * @param mustProve whether too few rows are inconclusive, as when only the shadow runs
   */
  public Optional<Check> paired(BinSequence overTime, long inDoubt, boolean mustProve) {
    // Rows in doubt block a live candidate's pass too, since they might abort it if compared.
    boolean doubtful = wouldExceed(inDoubt);
    return judge(overTime, mustProve || doubtful)
        .map(check -> withOmissions(check, doubtful && check.status() != Verdict.ABORT));
  }

  private Check withOmissions(Check check, boolean doubtful) {
    String omissions = rows.omissions().map(sentence -> " " + sentence).orElse("");
    if (!doubtful) {
      return check.with(check.status(), omissions);
    }
    boolean undated =
        rows.notCompared().stream()
            .anyMatch(left -> left.reason().equals(NotCompared.UNKNOWN_AGE.label()));
    return check.with(
        Verdict.INCONCLUSIVE,
        omissions
            + " That may hide a fault; "
            + (undated ? "give the rows an `updated_at` column, or " : "")
            + (config.other().database() == null ? "" : "copy legacy's rows over the shadow's, or ")
            + "use a `query` that selects only what both sides have worked on.");
  }

  /** Whether the limit is exceeded if that many more rows differ. */
  private boolean wouldExceed(long more) {
    return more > 0
        && new Proportion((double) rows.differing() + more, (double) rows.compared() + more)
            .above(requireNonNullElse(mismatch.written(), BigDecimal.ZERO));
  }

  private Optional<Check> judge(BinSequence overTime, boolean mustProve) {
    if (rows.compared() == 0) {
      String advice =
          rows.notCompared().isEmpty() ? "; if the job writes some, check its `route_key`." : ".";
      return onlyIf(
          mustProve,
          mismatch
              .limit()
              .unknown("There were no rows of " + config.name() + " to compare" + advice));
    }
    Check check =
        mismatch.judge(
            new RateSeries(
                overTime,
                RateDefinition.of(BinCounter.DIFFERING_ROWS, BinCounter.ROWS),
                mismatch.window()));
    if (check.status() != Verdict.PASS) {
      return onlyIf(
          mustProve || requireNonNull(check.observed()) > JudgedSide.rate(mismatch.written()),
          check);
    }
    // A busy key's matching rows count and its others do not, so always-busy keys would pass.
    long pending = requireNonNullElse(rows.pending(), 0L);
    if (pending > MOST_PENDING * (rows.compared() + pending) && wouldExceed(pending)) {
      return onlyIf(
          mustProve,
          check.with(
              Verdict.INCONCLUSIVE,
              " But %s may differ, which shows once their keys are no longer being worked on."
                  .formatted(ReportText.count(pending, "more row"))));
    }
    Double coverage = rows.coverage();
    if (coverage != null && coverage < LEAST_COVERAGE) {
      return onlyIf(
          mustProve,
          check.with(
              Verdict.INCONCLUSIVE,
              " But they stand for only %s of the finished messages; the others' keys are still busy, or were not always mirrored."
                  .formatted(ReportText.percent(coverage))));
    }
    return Optional.of(check);
  }

  private static Optional<Check> onlyIf(boolean applies, Check check) {
    return applies ? Optional.of(check) : Optional.empty();
  }

  /**
   * Judges the rows of legacy's keys against the candidate's. Differing ranges are ignored, since
   * any value that grows with time differs once the share has changed within the period.
   *
   * @param traffic the candidate's successful messages for each of legacy's
   */
  public Optional<Check> split(RowsReport.Groups groups, double traffic) {
    CheckLimit limit = new CheckLimit("row_groups", Side.CANDIDATE, null, Check.Unit.FRACTION);
    List<RowsReport.Flag> flags =
        groups.flags().stream().filter(flag -> !flag.kind().equals("range")).toList();
    if (groups.candidateRows() == 0) {
      boolean sure = !flags.isEmpty() && groups.legacyRows() * traffic >= FEWEST_EXPECTED;
      return Optional.of(
          limit.whole(
              sure ? Verdict.ABORT : Verdict.INCONCLUSIVE,
              null,
              "The candidate finished messages, but its keys have no rows in "
                  + config.name()
                  + "."));
    }
    if (flags.isEmpty() || JudgedSide.rate(mismatch.written()) >= 1) {
      return Optional.empty();
    }
    // In a table of its own, the candidate lacks the rows that its keys had before.
    boolean shared = config.candidate().equals(config.legacy());
    boolean gross =
        flags.stream()
            .anyMatch(
                flag -> flag.kind().equals("scale") || (shared && flag.kind().equals("row_count")));
    String columns =
        flags.stream()
            .map(flag -> flag.kind().equals("row_count") ? "their number" : flag.column())
            .distinct()
            .collect(Collectors.joining(", "));
    String hint =
        flags.stream().anyMatch(flag -> flag.kind().equals("shift"))
            ? " A column that grows with time also shifts when the share changes; compare since the last change."
            : "";
    return Optional.of(
        limit.whole(
            gross ? Verdict.ABORT : Verdict.INCONCLUSIVE,
            null,
            "The candidate's rows in %s differ from legacy's in %s. To accept a column, name it under `ignore` in `rows.%s`.%s"
                .formatted(config.name(), columns, config.name(), hint)));
  }
}
