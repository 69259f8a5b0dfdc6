package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.evidence.EvidenceTally;
import dev.turnout.comparator.evidence.bins.AgeHistogram;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.ExcessFinder;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Defines how one side's failures are counted and compared with legacy's. */
public final class FailureRates {
  static final RateDefinition PLAIN = RateDefinition.of(BinCounter.FAILED, BinCounter.FINISHED);

  /** Leaves out the keys that often fail on legacy, which say nothing about the other keys. */
  static final RateDefinition ORDINARY_KEYS =
      new RateDefinition(
          bin ->
              RateDefinition.minus(
                  bin.slots(BinCounter.FAILED), bin.slots(BinCounter.PRONE_FAILED)),
          bin -> RateDefinition.minus(bin.slots(BinCounter.FINISHED), bin.slots(BinCounter.PRONE)));

  public static final RateDefinition UNEXPECTED =
      new RateDefinition(FailureRates::unexpected, bin -> bin.slots(BinCounter.FINISHED));

  final ExcessFinder.Tolerance tolerance;

  private final JudgedSide judged;
  private final long maturity;
  private final boolean testedSilent;
  private final boolean legacySilent;
  private final boolean paced;

  public FailureRates(JudgedSide judged) {
    this.judged = judged;
    maturity = judged.limits.maturity().toMillis();
    // The mismatch limit may be set for a better consumer, and must not let a live one fail more.
    double accepted =
        judged.side == Side.SHADOW ? JudgedSide.rate(judged.limits.outcomeMismatch()) : 0;
    tolerance = new ExcessFinder.Tolerance(judged.limits.ratio(), accepted, 1, false);
    testedSilent = judged.isSilenceReal(judged.side);
    legacySilent = judged.isSilenceReal(Side.LEGACY);
    paced = testedSilent && legacySilent && BacklogAdjustment.isLegacyHeard(judged);
  }

  /** Failures, less those expected from keys that also fail on legacy. */
  private static double[] unexpected(Bin bin) {
    double[] failed = bin.slots(BinCounter.PRONE_FAILED);
    double[] expected = bin.slots(BinCounter.PRONE_EXPECTED);
    double[] excused = new double[failed.length];
    Arrays.setAll(
        excused,
        group -> Math.min(failed[group], 1.5 * expected[group] + 3 * Math.sqrt(expected[group])));
    return RateDefinition.minus(bin.slots(BinCounter.FAILED), excused);
  }

  public FailureBursts bursts() {
    return FailureBursts.in(judged.whole(), UNEXPECTED, judged.evidence.tally().keys(judged.side));
  }

  /** To avoid a false abort, unfinished messages count as failed on legacy and as fine here. */
  List<ExcessFinder.Finding> anywhere(JobTypeScope scope) {
    return ExcessFinder.anywhere(
        paced ? scope.withLegacy(BacklogAdjustment.legacyAtEqualPace(scope)) : scope,
        new RateDefinition(
            UNEXPECTED.bad(),
            bin -> RateDefinition.plus(bin.slots(BinCounter.FINISHED), open(bin))),
        onLegacy(bin -> bin.total(BinCounter.RETRYING) + silentOnLegacy(bin, 0)),
        tolerance);
  }

  Optional<ExcessFinder.Finding> lately(JobTypeScope scope) {
    return ExcessFinder.lately(scope, UNEXPECTED, failedOrMissingOnLegacy(), tolerance);
  }

  public ExcessFinder.Finding throughout(JobTypeScope scope) {
    return ExcessFinder.throughout(scope, UNEXPECTED, failedOrMissingOnLegacy(), tolerance);
  }

  private RateDefinition failedOrMissingOnLegacy() {
    return onLegacy(bin -> silentOnLegacy(bin, maturity));
  }

  private static RateDefinition onLegacy(ToDoubleFunction<Bin> alsoFailed) {
    return new RateDefinition(
        bin -> RateDefinition.plus(ORDINARY_KEYS.bad().apply(bin), alsoFailed.applyAsDouble(bin)),
        bin ->
            RateDefinition.plus(ORDINARY_KEYS.total().apply(bin), alsoFailed.applyAsDouble(bin)));
  }

  private double open(Bin bin) {
    return bin.total(BinCounter.RETRYING) + (testedSilent ? bin.total(BinCounter.SILENT) : 0);
  }

  /** Messages with no outcome may have failed. If none has one for long, the log has stopped. */
  private double silentOnLegacy(Bin bin, long age) {
    double[] silent = bin.slots(BinCounter.SILENT);
    boolean gap =
        bin.total(BinCounter.FINISHED) == 0
            && AgeHistogram.atLeast(silent, EvidenceTally.PATIENCE * maturity) > 0;
    return legacySilent && !gap ? AgeHistogram.atLeast(silent, age) : 0;
  }

  /** When {@code error_rate} is set too, the route's relative check is named {@code sequential}. */
  CheckLimit limit(JobTypeScope scope, @Nullable Double value) {
    boolean beside = scope.jobType() == null && judged.limits.errorRate() != null;
    return scope.limit(beside ? "sequential" : "error_rate", value);
  }

  public Check undecided(JobTypeScope scope, ExcessFinder.Finding found) {
    return check(
        scope, found, Verdict.INCONCLUSIVE, "more messages will show whether that is chance.");
  }

  Check check(JobTypeScope scope, ExcessFinder.Finding found, Verdict status, String conclusion) {
    String detail =
        "%s (%s), %s; %s"
            .formatted(
                words(scope, found.tested()),
                ReportText.percent(found.tested().rate()),
                found.against(),
                conclusion);
    return limit(scope, found.tolerated()).in(found.stretch(), status, detail);
  }

  String words(JobTypeScope scope, Proportion sample) {
    return sample.of(scope.noun()) + " failed on the " + judged.side.label();
  }
}
