package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.Percent;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Checks the configured {@code error_rate} and {@code duration}, for the route and job types. */
record ConfiguredLimitsCheck(JudgedSide judged, CheckResults results) {

  void judge() {
    AbortLimits limits = judged.limits;
    if (limits.errorRate() != null) {
      errorRate(judged.scope(type -> !judged.hasOwnErrorRate(type)), limits.errorRate());
    }
    durations(judged.scope(type -> !limits.jobs().containsKey(type)), limits.duration());
    limits
        .jobs()
        .forEach(
            (type, own) -> {
              JobTypeScope scope = judged.jobType(type);
              if (scope.tested().size() == 0) {
                unseen(scope, type);
                return;
              }
              if (own.errorRate() != null) {
                errorRate(scope, own.errorRate());
              }
              durations(scope, own.duration().isEmpty() ? limits.duration() : own.duration());
            });
  }

  /** Blocks a pass for a job type with limits but no messages, unless it cannot leave legacy. */
  private void unseen(JobTypeScope scope, String type) {
    Split split = judged.evidence.route().split();
    if (split.pin().contains(type)
        || (split.jobs() != null && !split.jobs().contains(type))
        || (judged.side == Side.CANDIDATE && Percent.NONE.equals(split.jobShares().get(type)))) {
      return;
    }
    Set<String> seen = new TreeSet<>(judged.evidence.bins().jobTypes(Side.LEGACY));
    seen.addAll(judged.evidence.bins().jobTypes(judged.side));
    String why =
        seen.contains(type) || scope.finishedOnLegacy() > 0 || seen.isEmpty()
            ? "the %s has had no such message yet.".formatted(judged.side.label())
            : "no message has had that type. Correct or remove it; the messages have %s."
                .formatted(ReportText.some(List.copyOf(seen)));
    results.add(
        scope.limit("jobs", null).unknown("`abort.jobs` has limits for " + type + ", but " + why));
  }

  private void errorRate(JobTypeScope scope, BigDecimal most) {
    judge(
        scope,
        "error_rate",
        most,
        RateDefinition.of(BinCounter.FAILED, BinCounter.FINISHED),
        "failed",
        "");
  }

  /** A limit on a percentile is a rate too: p95 is within 2 s when at most 5% take longer. */
  private void durations(JobTypeScope scope, Map<BigDecimal, Duration> percentiles) {
    percentiles.forEach(
        (percentile, most) ->
            judge(
                scope,
                "duration_p" + percentile.toPlainString(),
                BigDecimal.ONE.subtract(percentile.movePointLeft(2)),
                new RateDefinition(
                    bin -> bin.slots(BinCounter.slowerThan(most)),
                    bin -> bin.slots(BinCounter.TIMED)),
                "took longer than " + ReportText.duration(most),
                " with a `duration_ms`"));
  }

  private void judge(
      JobTypeScope scope,
      String name,
      BigDecimal most,
      RateDefinition rate,
      String verb,
      String having) {
    CheckLimit limit = scope.limit(name, most.doubleValue());
    String side = scope.side().label();
    RateSeries series = scope.series(rate);
    if (series.size() == 0 && judged.whole().tested().size() > 0) {
      results.add(
          limit.whole(Verdict.PASS, null, "Every message was of a job type that is judged apart."));
    } else if (series.whole().total() == 0) {
      results.add(
          limit.unknown(
              "The %s finished no %ss%s in the period.".formatted(side, scope.noun(), having)));
    } else {
      FixedRateLimit absolute =
          new FixedRateLimit(
              limit,
              most,
              sample -> "%s %s on the %s".formatted(sample.of(scope.noun()), verb, side),
              true);
      results.add(
          absolute
              .breach(series, judged.limits.window())
              .map(breach -> absolute.abort(breach, onLegacy(scope, rate, breach)))
              .orElseGet(() -> absolute.within(series, judged.limits.window())));
    }
  }

  /** A shared outage also trips a fixed limit. Legacy's rate lets the reader recognise that. */
  private static String onLegacy(
      JobTypeScope scope, RateDefinition rate, RateSeries.Stretch breach) {
    Proportion then = rate.in(scope.legacy().sum(breach.from(), breach.to())).sum();
    return then.total() == 0
        ? ""
        : " Legacy's rate then was " + ReportText.percent(then.rate()) + ".";
  }
}
