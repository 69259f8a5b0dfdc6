package dev.turnout.bench.verdicts;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * How a run ended. Minutes count from its start.
 *
 * @param share that of the step last judged
 * @param onset when the fault or the hardship began
 * @param shown when the fault had shown
 * @param premature whether a broken run ended before any message had met its fault
 * @param report of the report over the step last judged
 * @param promotion what the promotion test last said
 */
record TrialResult(
    VerdictTrial trial,
    Cause cause,
    long minute,
    int share,
    OptionalLong onset,
    OptionalLong shown,
    boolean premature,
    Opinion guard,
    Opinion report,
    String promotion) {

  enum Cause {
    /** It stayed at share 100, and no fault has shown. */
    FINISHED,
    /** The plan climbed after the fault had shown. */
    CLIMBED,
    /** The fault showed at share 100, and from a quarter of an hour later a verdict was a pass. */
    PASSED,
    ROLLED_BACK,
    FROZEN,
    /** It neither climbed nor was stopped. At share 100, its verdict is not a pass. */
    HELD
  }

  record Opinion(Verdict verdict, List<Check> checks) {
    /** The checks that decided: for a pass, only their names. */
    String reasons() {
      return checks.stream()
          .filter(check -> check.status() == verdict)
          .map(check -> check.name() + (verdict == Verdict.PASS ? "" : ": " + check.detail()))
          .collect(Collectors.joining(" | ", verdict.label() + " [", "]"));
    }
  }

  boolean isStopped() {
    return cause == Cause.ROLLED_BACK || cause == Cause.FROZEN;
  }

  boolean isRight() {
    if (!trial.kind().isBroken()) {
      return cause == Cause.FINISHED;
    }
    if (premature) {
      return false;
    }
    return trial.kind().dueWithinADay
        ? isStopped() && share == 1 && minute <= 24 * 60
        : cause != Cause.CLIMBED && cause != Cause.PASSED;
  }

  boolean passesAtTheTop() {
    return cause == Cause.FINISHED && guard.verdict() == Verdict.PASS;
  }

  boolean isNotable() {
    return !isRight() || !agrees() || !(trial.kind().isBroken() || passesAtTheTop());
  }

  boolean agrees() {
    return guard.verdict() == report.verdict();
  }

  /** One line. */
  String describe() {
    return "%s: %s at minute %d, share %d%s%s; guard %s%s%s"
        .formatted(
            trial,
            premature ? cause + " before the fault" : cause,
            minute,
            share,
            onset.isPresent() ? ", onset " + onset.getAsLong() : "",
            shown.isPresent() ? ", shown " + shown.getAsLong() : "",
            guard.reasons(),
            cause == Cause.HELD ? "; promotion: " + promotion : "",
            agrees() ? "" : "; but report " + report.reasons());
  }
}
