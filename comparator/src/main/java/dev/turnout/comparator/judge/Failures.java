package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Ages;
import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Tally;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.messages.Side;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Defines how one side's failures are counted and compared with legacy's. */
final class Failures {
  static final Rate PLAIN = Rate.of(Event.FAILED, Event.FINISHED);

  /** Leaves out the keys that often fail on legacy, which say nothing about the other keys. */
  static final Rate ORDINARY_KEYS =
      new Rate(
          bin -> Rate.minus(bin.slots(Event.FAILED), bin.slots(Event.PRONE_FAILED)),
          bin -> Rate.minus(bin.slots(Event.FINISHED), bin.slots(Event.PRONE)));

  static final Rate UNEXPECTED = new Rate(Failures::unexpected, bin -> bin.slots(Event.FINISHED));

  final Excess.Tolerance tolerance;

  private final Trial trial;
  private final long maturity;
  private final boolean testedSilent;
  private final boolean legacySilent;
  private final boolean paced;

  Failures(Trial trial) {
    this.trial = trial;
    maturity = trial.limits.maturity().toMillis();
    // The mismatch limit may be set for a better consumer, and must not let a live one fail more.
    double accepted = trial.side == Side.SHADOW ? Trial.rate(trial.limits.outcomeMismatch()) : 0;
    tolerance = new Excess.Tolerance(trial.limits.ratio(), accepted, 1, false);
    testedSilent = trial.isSilenceReal(trial.side);
    legacySilent = trial.isSilenceReal(Side.LEGACY);
    paced = testedSilent && legacySilent && Backlog.isLegacyHeard(trial);
  }

  /** Failures, less those expected from keys that also fail on legacy. */
  private static double[] unexpected(Bin bin) {
    double[] failed = bin.slots(Event.PRONE_FAILED);
    double[] expected = bin.slots(Event.PRONE_EXPECTED);
    double[] excused = new double[failed.length];
    Arrays.setAll(
        excused,
        group -> Math.min(failed[group], 1.5 * expected[group] + 3 * Math.sqrt(expected[group])));
    return Rate.minus(bin.slots(Event.FAILED), excused);
  }

  Bursts bursts() {
    return Bursts.in(trial.whole(), UNEXPECTED, trial.evidence.tally().keys(trial.side));
  }

  /** To avoid a false abort, unfinished messages count as failed on legacy and as fine here. */
  List<Excess.Finding> anywhere(Scope scope) {
    return Excess.anywhere(
        paced ? scope.withLegacy(Backlog.legacyAtEqualPace(scope)) : scope,
        new Rate(UNEXPECTED.bad(), bin -> Rate.plus(bin.slots(Event.FINISHED), open(bin))),
        onLegacy(bin -> bin.total(Event.RETRYING) + silentOnLegacy(bin, 0)),
        tolerance);
  }

  Optional<Excess.Finding> lately(Scope scope) {
    return Excess.lately(scope, UNEXPECTED, failedOrMissingOnLegacy(), tolerance);
  }

  Excess.Finding throughout(Scope scope) {
    return Excess.throughout(scope, UNEXPECTED, failedOrMissingOnLegacy(), tolerance);
  }

  private Rate failedOrMissingOnLegacy() {
    return onLegacy(bin -> silentOnLegacy(bin, maturity));
  }

  private static Rate onLegacy(ToDoubleFunction<Bin> alsoFailed) {
    return new Rate(
        bin -> Rate.plus(ORDINARY_KEYS.bad().apply(bin), alsoFailed.applyAsDouble(bin)),
        bin -> Rate.plus(ORDINARY_KEYS.total().apply(bin), alsoFailed.applyAsDouble(bin)));
  }

  private double open(Bin bin) {
    return bin.total(Event.RETRYING) + (testedSilent ? bin.total(Event.SILENT) : 0);
  }

  /** Messages with no outcome may have failed. If none has one for long, the log has stopped. */
  private double silentOnLegacy(Bin bin, long age) {
    double[] silent = bin.slots(Event.SILENT);
    boolean gap =
        bin.total(Event.FINISHED) == 0 && Ages.atLeast(silent, Tally.PATIENCE * maturity) > 0;
    return legacySilent && !gap ? Ages.atLeast(silent, age) : 0;
  }

  /** When {@code error_rate} is set too, the route's relative check is named {@code sequential}. */
  Limit limit(Scope scope, @Nullable Double value) {
    boolean beside = scope.jobType() == null && trial.limits.errorRate() != null;
    return scope.limit(beside ? "sequential" : "error_rate", value);
  }

  Check undecided(Scope scope, Excess.Finding found) {
    return check(
        scope, found, Verdict.INCONCLUSIVE, "more messages will show whether that is chance.");
  }

  Check check(Scope scope, Excess.Finding found, Verdict status, String conclusion) {
    String detail =
        "%s (%s), %s; %s"
            .formatted(
                words(scope, found.tested()),
                Words.percent(found.tested().rate()),
                found.against(),
                conclusion);
    return limit(scope, found.tolerated()).in(found.stretch(), status, detail);
  }

  String words(Scope scope, Sample sample) {
    return sample.of(scope.noun()) + " failed on the " + trial.side.label();
  }
}
