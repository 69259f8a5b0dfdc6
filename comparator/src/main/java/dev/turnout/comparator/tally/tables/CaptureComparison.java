package dev.turnout.comparator.tally.tables;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.CaptureException;
import dev.turnout.capture.install.CaptureStatus;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.capture.journal.LiveSample;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.messages.Side;
import dev.turnout.rows.split.ChangeSplit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a route's capture in the user's database: whether it is sound, and a live split's samples.
 */
public record CaptureComparison(RouteEvidence evidence, CaptureConfig capture) {
  private static final int NAMED = 3;

  /** {@code split} is null unless both live sides had messages. */
  public record Result(List<Check> checks, ChangeSplit.@Nullable Result split) {}

  /** {@code underTest} is the side whose pass depends on it. */
  public Result compare(Side underTest) {
    List<Check> checks = new ArrayList<>();
    CaptureStatus.problem(evidence.route().name(), capture, underTest == Side.SHADOW)
        .ifPresent(problem -> checks.add(CheckLimit.doubt("capture", underTest, problem)));
    if (underTest == Side.SHADOW
        || !checks.isEmpty()
        || !hasSucceeded(Side.LEGACY)
        || !hasSucceeded(Side.CANDIDATE)) {
      return new Result(checks, null);
    }
    ChangeSplit split = new ChangeSplit(capture);
    long now = evidence.span().now();
    try (JournalDatabase database = new JournalDatabase(capture.database())) {
      LiveSample.read(
          database,
          evidence.route().name(),
          Duration.ofMillis(now - evidence.span().from()),
          Duration.ofMillis(Math.max(0, now - evidence.span().to())),
          sample -> {
            // A version answers for what it ran, which may have been routed before it started.
            if (sample.side().equals(Side.LEGACY.label())
                || sample.age().toMillis() <= now - evidence.from(Side.CANDIDATE)) {
              split.add(sample);
            }
          });
    } catch (CaptureException e) {
      return new Result(
          List.of(CheckLimit.doubt("capture", underTest, String.valueOf(e.getMessage()))), null);
    }
    ChangeSplit.Result result = split.result();
    // A share that went from 0 straight to 100 was never a split.
    return result.legacyMessages() + result.candidateMessages() == 0
            && evidence.route().split().share().equals(Percent.ALL)
        ? new Result(List.of(), null)
        : new Result(List.of(check(result)), result);
  }

  private boolean hasSucceeded(Side side) {
    Bin routed = evidence.bins().routed(side).whole();
    return routed.total(BinCounter.FINISHED) > routed.total(BinCounter.FAILED);
  }

  private Check check(ChangeSplit.Result split) {
    CheckLimit limit = new CheckLimit("row_groups", Side.CANDIDATE, null, Check.Unit.FRACTION);
    if (split.legacyMessages() == 0 || split.candidateMessages() == 0) {
      return limit.unknown(
          "No changes of the %s side are recorded. Its workers need `TURNOUT_ROUTE`."
              .formatted(split.legacyMessages() == 0 ? "legacy" : "candidate"));
    } else if (split.differences().isEmpty()
        || JudgedSide.rate(evidence.route().abort().rowMismatch()) >= 1) {
      return limit.whole(
          Verdict.PASS,
          null,
          "The changes of %s of the candidate's are within chance of %s of legacy's, or accepted."
              .formatted(
                  ReportText.count(split.candidateMessages(), "message"),
                  ReportText.number(split.legacyMessages())));
    }
    return limit.whole(
        split.differences().get(0).certain() ? Verdict.ABORT : Verdict.INCONCLUSIVE,
        null,
        split.differences().stream()
                .limit(NAMED)
                .map(ChangesReport::sentence)
                .collect(Collectors.joining(" "))
            + " To accept that, name it under `capture.ignore`.");
  }
}
