package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Ages;
import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.Tally;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Whether messages fail as often as on legacy: not more, and not much less. */
final class FailureCheck {
  /** What aborts where legacy's rate is unknown: for good, and while it may yet be heard. */
  private static final BigDecimal WITHOUT_LEGACY = new BigDecimal("0.05");

  private static final BigDecimal WHILE_WAITING = new BigDecimal("0.5");

  /** A job type that has only ever failed is no pass, once legacy would do that this seldom. */
  private static final double ALL_FAILED = 0.05;

  private static final int FEWEST_NEWEST = 20;

  /** From this many failures, and up to this much bunching by key, a rate is taken as it stands. */
  private static final int TELLING_FAILURES = 15;

  private static final double UNBUNCHED = 3;

  private static final Rate PLAIN = Rate.of(Event.FAILED, Event.FINISHED);

  /** Keys that fail on legacy too say nothing about the others. */
  private static final Rate ORDINARY_KEYS =
      new Rate(
          bin -> Rate.minus(bin.slots(Event.FAILED), bin.slots(Event.PRONE_FAILED)),
          bin -> Rate.minus(bin.slots(Event.FINISHED), bin.slots(Event.PRONE)));

  private static final Rate UNEXPECTED =
      new Rate(FailureCheck::unexpected, bin -> bin.slots(Event.FINISHED));

  private final Trial trial;
  private final Ruling ruling;
  private final AbortLimits limits;
  private final Excess.Tolerance tolerance;
  private final double accepted;
  private final boolean testedSilent;
  private final boolean legacySilent;

  FailureCheck(Trial trial, Ruling ruling) {
    this.trial = trial;
    this.ruling = ruling;
    limits = trial.limits;
    accepted = Trial.rate(limits.outcomeMismatch());
    // The line that accepts a better consumer must not let a live one fail more.
    tolerance =
        new Excess.Tolerance(limits.ratio(), trial.side == Side.SHADOW ? accepted : 0, 1, false);
    testedSilent = trial.isSilenceReal(trial.side);
    legacySilent = trial.isSilenceReal(Side.LEGACY);
  }

  /** A key that fails on legacy may fail here about as often. */
  private static double[] unexpected(Bin bin) {
    double[] failed = bin.slots(Event.PRONE_FAILED);
    double[] expected = bin.slots(Event.PRONE_EXPECTED);
    double[] excused = new double[failed.length];
    Arrays.setAll(
        excused,
        group -> Math.min(failed[group], 1.5 * expected[group] + 3 * Math.sqrt(expected[group])));
    return Rate.minus(bin.slots(Event.FAILED), excused);
  }

  /** Beside a written {@code error_rate}, the route's check is named {@code sequential}. */
  private Limit limit(Scope scope, @Nullable Double value) {
    return scope.limit(
        scope.jobType() == null && limits.errorRate() != null ? "sequential" : "error_rate", value);
  }

  void judge() {
    List<Scope> scopes = trial.routeAndJobTypes(type -> !trial.hasOwnErrorRate(type));
    Bursts bursts = Bursts.in(trial.whole(), UNEXPECTED, trial.evidence.tally().keys(trial.side));
    scopes.forEach(scope -> judge(scope, bursts));
    if (!ruling.has(limit(scopes.get(0), null).name(), trial.side)) {
      summary(scopes.get(0)).ifPresent(ruling::add);
    }
  }

  private void judge(Scope all, Bursts bursts) {
    if (all.tested().size() == 0) {
      return;
    }
    Scope scope = all.withTested(bursts.takenFrom(all.tested()));
    Optional<Check> abort = abort(scope).or(() -> abortWithoutLegacy(all));
    if (abort.isPresent()) {
      ruling.add(abort.get());
    } else if (bursts.newest() > 0 && all.jobType() == null && !isPaired(all)) {
      ruling.add(
          limit(all, null)
              .unknown(
                  "%s of a few keys failed on the %s within minutes. That aborts if it goes on, and is put down to those messages if it does not."
                      .formatted(
                          Words.count(Math.round(bursts.newest()), "message"),
                          trial.side.label())));
    } else if (!neverWorks(all) && !unknownToLegacy(all)) {
      more(scope);
      fewer(all);
    }
  }

  /** Failing as legacy does shows nothing, when everything fails. */
  private boolean neverWorks(Scope scope) {
    Series series = scope.series(PLAIN);
    Sample all = series.whole();
    Sample legacy = PLAIN.in(scope.reference()).sum();
    Series.Stretch newest = series.endingWith(series.size() - 1, 1, FEWEST_NEWEST);
    boolean never =
        scope.jobType() == null
            ? newest.sample().rate() == 1 && newest.sample().total() >= FEWEST_NEWEST
            : all.rate() == 1
                && all.total() >= 2
                && Math.pow(legacy.rate(), all.total()) < ALL_FAILED;
    if (never) {
      Series.Stretch stretch = scope.jobType() == null ? newest : series.all();
      ruling.add(
          limit(scope, null)
              .in(
                  stretch,
                  Verdict.INCONCLUSIVE,
                  "The newest "
                      + failed(scope, stretch.sample())
                      + "; a pass needs some that work."));
    }
    return never;
  }

  private boolean unknownToLegacy(Scope scope) {
    String type = scope.jobType();
    Sample all = PLAIN.in(scope.tested().whole()).sum();
    boolean failing =
        type != null
            && scope.finishedOnLegacy() == 0
            && all.bad() >= AbsoluteRate.ENOUGH_TO_ABORT
            && all.above(WITHOUT_LEGACY);
    if (type != null && failing) {
      ruling.add(
          limit(scope, WITHOUT_LEGACY.doubleValue())
              .whole(
                  Verdict.INCONCLUSIVE,
                  all.rate(),
                  "%s, and legacy has finished none to compare with. If that is normal, write `abort.jobs: {%s: {error_rate: %s}}`."
                      .formatted(
                          failed(scope, all), Words.yaml(type), Trial.roundedUp(2 * all.rate()))));
    }
    return failing;
  }

  private static boolean isPaired(Scope scope) {
    return scope.tested().whole().total(Event.PAIRS) > 0;
  }

  private double open(Bin bin) {
    return bin.total(Event.RETRYING) + (testedSilent ? bin.total(Event.SILENT) : 0);
  }

  /** These may have failed. But where all stay silent for long, it is the log that has stopped. */
  private double silentOnLegacy(Bin bin, long age) {
    double[] silent = bin.slots(Event.SILENT);
    boolean gap =
        bin.total(Event.FINISHED) == 0
            && Ages.atLeast(silent, Tally.PATIENCE * limits.maturity().toMillis()) > 0;
    return legacySilent && !gap ? Ages.atLeast(silent, age) : 0;
  }

  /** Whatever has not finished counts against the abort: as failed on legacy, and as fine here. */
  private Optional<Check> abort(Scope scope) {
    Rate tested =
        new Rate(UNEXPECTED.bad(), bin -> Rate.plus(bin.slots(Event.FINISHED), open(bin)));
    return Excess.anywhere(
            testedSilent && legacySilent
                ? scope.withLegacy(Backlog.legacyAtEqualPace(scope))
                : scope,
            tested,
            onLegacy(bin -> bin.total(Event.RETRYING) + silentOnLegacy(bin, 0)),
            tolerance)
        .stream()
        .filter(found -> found.aborts(found.surprise()))
        .max(Comparator.comparingDouble(Excess.Finding::surprise))
        .map(found -> check(scope, found, Verdict.ABORT, "that is too many to be chance."));
  }

  private static Rate onLegacy(ToDoubleFunction<Bin> alsoFailed) {
    return new Rate(
        bin -> Rate.plus(ORDINARY_KEYS.bad().apply(bin), alsoFailed.applyAsDouble(bin)),
        bin -> Rate.plus(ORDINARY_KEYS.total().apply(bin), alsoFailed.applyAsDouble(bin)));
  }

  private Optional<Check> abortWithoutLegacy(Scope scope) {
    if (limits.errorRate() != null || scope.finishedOnLegacy() >= Trial.ENOUGH / 3.0) {
      return Optional.empty();
    }
    Sample known = PLAIN.in(scope.reference()).sum();
    RouteEvidence evidence = trial.evidence;
    boolean mayBeHeard =
        scope.legacy().size() > 0
            && evidence.span().now() - scope.legacy().start(0)
                < Tally.PATIENCE * limits.maturity().toMillis();
    BigDecimal most =
        known.total() > 0 || mayBeHeard || scope.jobType() != null ? WHILE_WAITING : WITHOUT_LEGACY;
    AbsoluteRate absolute =
        new AbsoluteRate(
            limit(scope, most.doubleValue()), most, sample -> failed(scope, sample), true);
    return absolute
        .breach(scope.series(PLAIN), limits.window())
        .filter(breach -> known.rate() < breach.sample().rate() / 4)
        .map(
            breach ->
                absolute.abort(
                    breach,
                    " Legacy's own rate is not known; if this is normal, write `abort.error_rate`."));
  }

  private void more(Scope scope) {
    long maturity = limits.maturity().toMillis();
    Rate legacy = onLegacy(bin -> silentOnLegacy(bin, maturity));
    Excess.lately(scope, UNEXPECTED, legacy, tolerance)
        .ifPresent(found -> ruling.suspect(undecided(scope, found), found.surprise()));
    if (trial.side == Side.CANDIDATE
        && scope.jobType() == null
        && scope.series(UNEXPECTED).whole().bad() >= TELLING_FAILURES) {
      overTheMargin(scope, Excess.throughout(scope, UNEXPECTED, legacy, tolerance));
    }
  }

  /**
   * The shadow's pairs must not promote a candidate whose own rate is over what they prove. More
   * messages end the doubt, either by evening out or by showing that it is the keys that differ.
   */
  private void overTheMargin(Scope scope, Excess.Finding step) {
    if (step.cluster() < UNBUNCHED && step.tested().rate() > step.tolerated() + limits.margin()) {
      ruling.doubt(undecided(scope, step).detail());
    }
  }

  private Check undecided(Scope scope, Excess.Finding found) {
    return check(
        scope, found, Verdict.INCONCLUSIVE, "more messages will show whether that is chance.");
  }

  /** A consumer that skips a check fails less. So does a better one, which is why it only holds. */
  private void fewer(Scope scope) {
    if (isPaired(scope)) {
      return;
    }
    Rate succeeded = ORDINARY_KEYS.inverted();
    Excess.lately(scope, succeeded, succeeded, new Excess.Tolerance(1, accepted, 1, true))
        .ifPresent(
            found -> {
              Sample own =
                  new Sample(found.tested().total() - found.tested().bad(), found.tested().total());
              double onLegacy = 1 - found.legacy().rate();
              if (own.rate() < onLegacy / 2 && onLegacy - own.rate() > limits.margin() + accepted) {
                String detail =
                    "%s (%s), against %s on legacy, so it may let through what legacy refuses. If it is simply better, write `abort.outcome_mismatch: %s`."
                        .formatted(
                            failed(scope, own),
                            Words.percent(own.rate()),
                            Words.percent(onLegacy),
                            Trial.roundedUp(onLegacy - own.rate()));
                Series.Stretch stretch =
                    new Series.Stretch(found.stretch().from(), found.stretch().to(), own);
                ruling.suspect(
                    scope.limit("fewer_failures", null).in(stretch, Verdict.INCONCLUSIVE, detail),
                    found.surprise());
              }
            });
  }

  private Check check(Scope scope, Excess.Finding found, Verdict status, String conclusion) {
    String detail =
        "%s (%s), %s; %s"
            .formatted(
                failed(scope, found.tested()),
                Words.percent(found.tested().rate()),
                found.against(),
                conclusion);
    return limit(scope, found.tolerated()).in(found.stretch(), status, detail);
  }

  private String failed(Scope scope, Sample sample) {
    return sample.of(scope.noun()) + " failed on the " + trial.side.label();
  }

  /** Where nothing stands out, whether there was enough to see it. */
  private Optional<Check> summary(Scope route) {
    Scope scope = route.tested().size() == 0 ? trial.whole() : route;
    Sample own = PLAIN.in(scope.tested().whole()).sum();
    Sample legacy =
        PLAIN
            .in(
                scope.legacy().whole().total(Event.FINISHED) >= Trial.ENOUGH
                    ? scope.legacy().whole()
                    : scope.reference())
            .sum();
    boolean enough = trial.whole().tested().whole().total(Event.FINISHED) >= Trial.ENOUGH;
    boolean known = trial.whole().finishedOnLegacy() >= Trial.ENOUGH / 3.0;
    boolean written =
        limits.errorRate() != null
            || (route.tested().size() == 0 && trial.eachJobType(trial::hasOwnErrorRate).size() > 0);
    Limit limit = limit(scope, null);
    if (enough && known) {
      return Optional.of(
          limit(
                  scope,
                  own.rate() > tolerance.over(legacy.rate()) ? null : tolerance.over(legacy.rate()))
              .whole(
                  Verdict.PASS,
                  own.rate(),
                  "%s (%s), against %s on legacy%s"
                      .formatted(
                          failed(scope, own),
                          Words.percent(own.rate()),
                          Words.percent(legacy.rate()),
                          own.rate() > tolerance.over(legacy.rate())
                              ? "; that is not enough to show that it fails more."
                              : ".")));
    }
    if (written) {
      return Optional.empty();
    }
    String strays =
        trial.straysLeftOut() == 0
            ? ""
            : " Not counted: %s that the router did not send there."
                .formatted(Words.count(trial.straysLeftOut(), "message"));
    if (own.total() == 0) {
      return Optional.of(
          limit.unknown(
              "The %s finished no messages in the period.%s"
                  .formatted(trial.side.label(), strays)));
    }
    String need =
        enough
            ? "legacy has finished too few to compare with. Where it gets no traffic, write `abort.error_rate`."
            : "a pass needs " + Trial.ENOUGH + "." + strays;
    return Optional.of(
        limit.whole(Verdict.INCONCLUSIVE, own.rate(), failed(scope, own) + "; " + need));
  }
}
