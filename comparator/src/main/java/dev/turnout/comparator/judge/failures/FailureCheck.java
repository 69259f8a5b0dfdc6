package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.evidence.EvidenceTally;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.FixedRateLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.ExcessFinder;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Checks whether more messages fail on the tested side than on legacy. */
public final class FailureCheck {
  /** The rates that abort when legacy's is unknown; the second while its outcomes may yet come. */
  private static final BigDecimal WITHOUT_LEGACY = new BigDecimal("0.05");

  private static final BigDecimal WHILE_WAITING = new BigDecimal("0.5");

  /** A job type that has always failed cannot pass if legacy's chance of that is below this. */
  private static final double ALL_FAILED = 0.05;

  private static final int FEWEST_NEWEST = 20;

  private final JudgedSide judged;
  private final CheckResults results;
  private final AbortLimits limits;
  private final FailureRates failures;

  public FailureCheck(JudgedSide judged, CheckResults results) {
    this.judged = judged;
    this.results = results;
    limits = judged.limits;
    failures = new FailureRates(judged);
  }

  public void judge() {
    List<JobTypeScope> scopes = judged.routeAndJobTypes(type -> !judged.hasOwnErrorRate(type));
    FailureBursts bursts = failures.bursts();
    RecurringSpikes spikes = RecurringSpikes.in(judged);
    scopes.forEach(scope -> judge(scope, bursts, spikes));
    if (!results.has(failures.limit(scopes.get(0), null).name(), judged.side)) {
      new FailureSummary(judged, failures).of(scopes.get(0)).ifPresent(results::add);
    }
  }

  private void judge(JobTypeScope all, FailureBursts bursts, RecurringSpikes spikes) {
    if (all.tested().size() == 0) {
      return;
    }
    JobTypeScope scope = spikes.removedFrom(all.withTested(bursts.removedFrom(all.tested())));
    Optional<Check> abort = abort(scope).or(() -> abortWithoutLegacy(all));
    CheckLimit limit = failures.limit(all, null);
    String side = judged.side.label();
    if (abort.isPresent()) {
      results.add(abort.get());
    } else if (bursts.newest() > 0 && all.jobType() == null && !isPaired(all)) {
      results.add(
          limit.unknown(
              "%s of a few keys failed on the %s within minutes. That aborts if it goes on, and is put down to those messages if it does not."
                  .formatted(ReportText.count(Math.round(bursts.newest()), "message"), side)));
    } else if (all.jobType() == null
        && spikes.reach(judged.evidence.span().to() - limits.window().toMillis())) {
      results.add(
          limit.unknown(
              "Many messages have just failed on the %s, as they did from time to time on legacy. That aborts if it lasts longer, or is worse."
                  .formatted(side)));
    } else if (!neverWorks(all) && !unknownToLegacy(all)) {
      failures
          .lately(scope)
          .ifPresent(
              found ->
                  results.addSuspicion(failures.undecided(scope, found), found.significance()));
      if (!isPaired(all)) {
        new FewerFailuresCheck(judged, failures, results).judge(all);
      }
    }
  }

  /** Blocks a pass when everything fails, even if legacy fails as well. */
  private boolean neverWorks(JobTypeScope scope) {
    RateSeries series = scope.series(FailureRates.PLAIN);
    Proportion all = series.whole();
    Proportion legacy = FailureRates.PLAIN.in(scope.reference()).sum();
    RateSeries.Stretch newest = series.endingWith(series.size() - 1, 1, FEWEST_NEWEST);
    boolean never =
        scope.jobType() == null
            ? newest.sample().rate() == 1 && newest.sample().total() >= FEWEST_NEWEST
            : all.rate() == 1
                && all.total() >= 2
                && Math.pow(legacy.rate(), all.total()) < ALL_FAILED;
    if (never) {
      RateSeries.Stretch stretch = scope.jobType() == null ? newest : series.all();
      String detail =
          "The newest "
              + failures.words(scope, stretch.sample())
              + "; a pass needs some that work.";
      results.add(failures.limit(scope, null).in(stretch, Verdict.INCONCLUSIVE, detail));
    }
    return never;
  }

  private boolean unknownToLegacy(JobTypeScope scope) {
    String type = scope.jobType();
    Proportion all = FailureRates.PLAIN.in(scope.tested().whole()).sum();
    boolean failing =
        type != null
            && scope.finishedOnLegacy() == 0
            && all.bad() >= FixedRateLimit.ENOUGH_TO_ABORT
            && all.above(WITHOUT_LEGACY);
    if (type != null && failing) {
      results.add(
          failures
              .limit(scope, WITHOUT_LEGACY.doubleValue())
              .whole(
                  Verdict.INCONCLUSIVE,
                  all.rate(),
                  "%s, and legacy has finished none to compare with. If that is normal, write `abort.jobs: {%s: {error_rate: %s}}`."
                      .formatted(
                          failures.words(scope, all),
                          ReportText.yaml(type),
                          JudgedSide.roundedUp(2 * all.rate()))));
    }
    return failing;
  }

  private static boolean isPaired(JobTypeScope scope) {
    return scope.tested().whole().total(BinCounter.PAIRS) > 0;
  }

  private Optional<Check> abort(JobTypeScope scope) {
    return failures.anywhere(scope).stream()
        .filter(found -> found.aborts(found.significance()))
        .max(Comparator.comparingDouble(ExcessFinder.Finding::significance))
        .map(
            found -> failures.check(scope, found, Verdict.ABORT, "that is too many to be chance."));
  }

  private Optional<Check> abortWithoutLegacy(JobTypeScope scope) {
    if (limits.errorRate() != null || scope.finishedOnLegacy() >= JudgedSide.ENOUGH / 3.0) {
      return Optional.empty();
    }
    Proportion known = FailureRates.PLAIN.in(scope.reference()).sum();
    RouteEvidence evidence = judged.evidence;
    boolean mayBeHeard =
        scope.legacy().size() > 0
            && evidence.span().now() - scope.legacy().start(0)
                < EvidenceTally.PATIENCE * limits.maturity().toMillis();
    BigDecimal most =
        known.total() > 0 || mayBeHeard || scope.jobType() != null ? WHILE_WAITING : WITHOUT_LEGACY;
    FixedRateLimit absolute =
        new FixedRateLimit(
            failures.limit(scope, most.doubleValue()),
            most,
            sample -> failures.words(scope, sample),
            true);
    return absolute
        .breach(scope.series(FailureRates.PLAIN), limits.window())
        .filter(breach -> known.rate() < breach.sample().rate() / 4)
        .map(
            breach ->
                absolute.abort(
                    breach,
                    " Legacy's own rate is not known; if this is normal, write `abort.error_rate`."));
  }
}
