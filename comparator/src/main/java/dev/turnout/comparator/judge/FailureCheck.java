package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.Tally;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.config.AbortLimits;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Checks whether more messages fail on the tested side than on legacy. */
final class FailureCheck {
  /** The rates that abort when legacy's is unknown; the second while its outcomes may yet come. */
  private static final BigDecimal WITHOUT_LEGACY = new BigDecimal("0.05");

  private static final BigDecimal WHILE_WAITING = new BigDecimal("0.5");

  /** A job type that has always failed cannot pass if legacy's chance of that is below this. */
  private static final double ALL_FAILED = 0.05;

  private static final int FEWEST_NEWEST = 20;

  private final Trial trial;
  private final Ruling ruling;
  private final AbortLimits limits;
  private final Failures failures;

  FailureCheck(Trial trial, Ruling ruling) {
    this.trial = trial;
    this.ruling = ruling;
    limits = trial.limits;
    failures = new Failures(trial);
  }

  void judge() {
    List<Scope> scopes = trial.routeAndJobTypes(type -> !trial.hasOwnErrorRate(type));
    Bursts bursts = failures.bursts();
    KnownSpells spells = KnownSpells.in(trial);
    scopes.forEach(scope -> judge(scope, bursts, spells));
    if (!ruling.has(failures.limit(scopes.get(0), null).name(), trial.side)) {
      new FailureSummary(trial, failures).of(scopes.get(0)).ifPresent(ruling::add);
    }
  }

  private void judge(Scope all, Bursts bursts, KnownSpells spells) {
    if (all.tested().size() == 0) {
      return;
    }
    Scope scope = spells.takenFrom(all.withTested(bursts.takenFrom(all.tested())));
    Optional<Check> abort = abort(scope).or(() -> abortWithoutLegacy(all));
    if (abort.isPresent()) {
      ruling.add(abort.get());
    } else if (bursts.newest() > 0 && all.jobType() == null && !isPaired(all)) {
      ruling.add(
          failures
              .limit(all, null)
              .unknown(
                  "%s of a few keys failed on the %s within minutes. That aborts if it goes on, and is put down to those messages if it does not."
                      .formatted(
                          Words.count(Math.round(bursts.newest()), "message"),
                          trial.side.label())));
    } else if (all.jobType() == null
        && spells.reach(trial.evidence.span().to() - limits.window().toMillis())) {
      ruling.add(
          failures
              .limit(all, null)
              .unknown(
                  "Many messages have just failed on the %s, as they did from time to time on legacy. That aborts if it lasts longer, or is worse."
                      .formatted(trial.side.label())));
    } else if (!neverWorks(all) && !unknownToLegacy(all)) {
      failures
          .lately(scope)
          .ifPresent(found -> ruling.suspect(failures.undecided(scope, found), found.surprise()));
      if (!isPaired(all)) {
        new FewerFailuresCheck(trial, failures, ruling).judge(all);
      }
    }
  }

  /** Blocks a pass when everything fails, even if legacy fails as well. */
  private boolean neverWorks(Scope scope) {
    Series series = scope.series(Failures.PLAIN);
    Sample all = series.whole();
    Sample legacy = Failures.PLAIN.in(scope.reference()).sum();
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
          failures
              .limit(scope, null)
              .in(
                  stretch,
                  Verdict.INCONCLUSIVE,
                  "The newest "
                      + failures.words(scope, stretch.sample())
                      + "; a pass needs some that work."));
    }
    return never;
  }

  private boolean unknownToLegacy(Scope scope) {
    String type = scope.jobType();
    Sample all = Failures.PLAIN.in(scope.tested().whole()).sum();
    boolean failing =
        type != null
            && scope.finishedOnLegacy() == 0
            && all.bad() >= AbsoluteRate.ENOUGH_TO_ABORT
            && all.above(WITHOUT_LEGACY);
    if (type != null && failing) {
      ruling.add(
          failures
              .limit(scope, WITHOUT_LEGACY.doubleValue())
              .whole(
                  Verdict.INCONCLUSIVE,
                  all.rate(),
                  "%s, and legacy has finished none to compare with. If that is normal, write `abort.jobs: {%s: {error_rate: %s}}`."
                      .formatted(
                          failures.words(scope, all),
                          Words.yaml(type),
                          Trial.roundedUp(2 * all.rate()))));
    }
    return failing;
  }

  private static boolean isPaired(Scope scope) {
    return scope.tested().whole().total(Event.PAIRS) > 0;
  }

  private Optional<Check> abort(Scope scope) {
    return failures.anywhere(scope).stream()
        .filter(found -> found.aborts(found.surprise()))
        .max(Comparator.comparingDouble(Excess.Finding::surprise))
        .map(
            found -> failures.check(scope, found, Verdict.ABORT, "that is too many to be chance."));
  }

  private Optional<Check> abortWithoutLegacy(Scope scope) {
    if (limits.errorRate() != null || scope.finishedOnLegacy() >= Trial.ENOUGH / 3.0) {
      return Optional.empty();
    }
    Sample known = Failures.PLAIN.in(scope.reference()).sum();
    RouteEvidence evidence = trial.evidence;
    boolean mayBeHeard =
        scope.legacy().size() > 0
            && evidence.span().now() - scope.legacy().start(0)
                < Tally.PATIENCE * limits.maturity().toMillis();
    BigDecimal most =
        known.total() > 0 || mayBeHeard || scope.jobType() != null ? WHILE_WAITING : WITHOUT_LEGACY;
    AbsoluteRate absolute =
        new AbsoluteRate(
            failures.limit(scope, most.doubleValue()),
            most,
            sample -> failures.words(scope, sample),
            true);
    return absolute
        .breach(scope.series(Failures.PLAIN), limits.window())
        .filter(breach -> known.rate() < breach.sample().rate() / 4)
        .map(
            breach ->
                absolute.abort(
                    breach,
                    " Legacy's own rate is not known; if this is normal, write `abort.error_rate`."));
  }
}
