package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.EvidenceTally;
import dev.turnout.comparator.evidence.bins.AgeHistogram;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.stats.ExcessFinder;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.judge.stats.Significance;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Checks whether the tested side leaves more messages unfinished than legacy does. */
public final class UnfinishedCheck {
  private static final String NAME = "unfinished";
  private static final BigDecimal MOST = new BigDecimal("0.5");

  /** Ages are not counted by key, so the check assumes that messages get stuck in threes. */
  private static final double CLUSTER = 3;

  /** The delay that writing the ledger and reading outcomes add by themselves. */
  private static final long SLACK_MILLIS = 5000;

  /** A message may take this many times the usual time and still count as normal. */
  private static final double LEEWAY = 1.25;

  private final JudgedSide judged;
  private final CheckResults results;
  private final long maturity;
  private final boolean silenceCounts;
  private final ExcessFinder.Tolerance tolerance;

  /** With {@code silenceCounts} false, only retries count: nobody has to keep that side running. */
  UnfinishedCheck(JudgedSide judged, CheckResults results, boolean silenceCounts) {
    this.judged = judged;
    this.results = results;
    this.silenceCounts = silenceCounts && judged.isSilenceReal(judged.side);
    maturity = judged.limits.maturity().toMillis();
    tolerance = new ExcessFinder.Tolerance(judged.limits.ratio(), 0, CLUSTER, false);
  }

  /** Twice what legacy's slowest messages take, retries included. */
  private static long legacyNeeds(JobTypeScope scope) {
    return 2 * AgeHistogram.quantile(scope.reference().slots(BinCounter.ENDED), 0.999);
  }

  /** How long a message is waited for. Its consumer may be behind, and its outcomes late. */
  public static long deadline(JobTypeScope scope) {
    return Math.max(
        EvidenceTally.PATIENCE * scope.limits().maturity().toMillis(), legacyNeeds(scope));
  }

  /** {@code unreadable} means that the side's outcome files cannot be read, so nothing aborts. */
  void judge(boolean unreadable) {
    if (judged.whole().tested().whole().unfinished() == 0) {
      return;
    }
    for (JobTypeScope scope : judged.routeAndJobTypes(type -> true)) {
      if (scope.tested().whole().unfinished() > 0) {
        overdue(scope, unreadable);
      }
    }
    if (silenceCounts && !results.has(NAME, judged.side)) {
      newest(judged.whole());
    }
  }

  private void overdue(JobTypeScope scope, boolean unreadable) {
    long deadline = deadline(scope);
    RateDefinition overdue = olderThan(deadline, silenceCounts);
    // A reported attempt rules out a backlog or a late log, so retries get a shorter deadline.
    long usual = AgeHistogram.quantile(scope.tested().whole().slots(BinCounter.HEARD), 0.5);
    long sooner = Math.min(deadline, Math.max(maturity, legacyNeeds(scope)) + 4 * usual);
    Optional<Check> abort =
        abort(scope, overdue, deadline, 0)
            .or(() -> abort(scope, olderThan(sooner, false), sooner, MOST.doubleValue()));
    if (abort.isPresent() && !unreadable) {
      results.add(abort.get());
    } else {
      ExcessFinder.lately(scope, overdue, asSlow(deadline), tolerance)
          .ifPresent(
              found ->
                  results.addSuspicion(
                      check(scope, found, deadline, Verdict.INCONCLUSIVE), found.significance()));
    }
  }

  private Optional<Check> abort(
      JobTypeScope scope, RateDefinition overdue, long age, double leastRate) {
    if (scope.legacy().size() == 0 && scope.finishedOnLegacy() == 0) {
      return abortWithoutLegacy(scope);
    }
    return ExcessFinder.anywhere(scope, overdue, asSlow(age), tolerance).stream()
        .filter(found -> found.aborts(found.overall()) && found.tested().rate() >= leastRate)
        .max(Comparator.comparingDouble(ExcessFinder.Finding::overall))
        .map(found -> check(scope, found, age, Verdict.ABORT));
  }

  /** Uses a fixed limit. A consumer that has never reported is skipped, as it may have no hook. */
  private Optional<Check> abortWithoutLegacy(JobTypeScope scope) {
    Bin all = judged.whole().tested().whole();
    long deadline = deadline(scope);
    FixedRateLimit absolute =
        new FixedRateLimit(
            scope.limit(NAME, MOST.doubleValue()),
            MOST,
            sample -> words(scope, sample, deadline),
            true);
    return all.total(BinCounter.FINISHED) + all.total(BinCounter.RETRYING) == 0
        ? Optional.empty()
        : absolute
            .breach(scope.series(olderThan(deadline, silenceCounts)), judged.limits.window())
            .map(
                breach ->
                    absolute.abort(
                        breach,
                        " Legacy's own time is not known; if they need longer, raise `abort.maturity`."))
            // A job type that legacy never had may be meant to run later, so it does not abort.
            .map(check -> scope.jobType() == null ? check : check.with(Verdict.INCONCLUSIVE, ""));
  }

  public static RateDefinition olderThan(long age, boolean silent) {
    return among(
        bin ->
            AgeHistogram.atLeast(bin.slots(BinCounter.RETRYING), age)
                + (silent ? AgeHistogram.atLeast(bin.slots(BinCounter.SILENT), age) : 0));
  }

  /** Counts legacy's messages that took, or have been waiting, at least half of {@code age}. */
  private RateDefinition asSlow(long age) {
    boolean silent = judged.isSilenceReal(Side.LEGACY);
    return among(
        bin ->
            AgeHistogram.atLeast(bin.slots(BinCounter.HEARD), age / 2)
                + AgeHistogram.atLeast(bin.slots(BinCounter.RETRYING), age / 2)
                + (silent ? AgeHistogram.atLeast(bin.slots(BinCounter.SILENT), age / 2) : 0));
  }

  private static RateDefinition among(ToDoubleFunction<Bin> bad) {
    return new RateDefinition(
        bin -> new double[] {bad.applyAsDouble(bin)},
        bin -> new double[] {bin.total(BinCounter.FINISHED) + bin.unfinished()});
  }

  private Check check(JobTypeScope scope, ExcessFinder.Finding found, long age, Verdict status) {
    return scope
        .limit(NAME, found.tolerated())
        .in(
            found.stretch(),
            status,
            "%s (%s), %s. If they need longer, raise `abort.maturity`."
                .formatted(
                    words(scope, found.tested(), age),
                    ReportText.percent(found.tested().rate()),
                    found.against()));
  }

  private String words(JobTypeScope scope, Proportion sample, long age) {
    return "%s were not finished by the %s after %s"
        .formatted(sample.of(scope.noun()), judged.side.label(), ReportText.millis((double) age));
  }

  /** Compares the unfinished messages of each age with what either side usually has by then. */
  private void newest(JobTypeScope scope) {
    long slack = Math.min(SLACK_MILLIS, maturity);
    int youngest = AgeHistogram.of(slack) + 1;
    int oldest = AgeHistogram.of(deadline(scope));
    Bin own = scope.tested().whole();
    Bin legacy = scope.legacy().whole();
    Bin reference = scope.reference();
    double stragglers =
        1 / (reference.total(BinCounter.FINISHED) + own.total(BinCounter.FINISHED) + 100);
    // Legacy's unfinished messages, now or at the end of a step, count among its slowest.
    double stillOpen =
        judged.isSilenceReal(Side.LEGACY)
            ? AgeHistogram.atLeast(reference.slots(BinCounter.SILENT), maturity)
                + reference.total(BinCounter.RETRYING)
            : 0;
    List<Proportion> open = new ArrayList<>();
    List<Double> usual = new ArrayList<>();
    for (int age = youngest; age <= oldest; age++) {
      long earlier = Math.round((AgeHistogram.start(age) - slack) / LEEWAY);
      Proportion here = openAt(judged.side, own, age);
      open.add(here);
      usual.add(
          here.total()
              * Math.max(
                  Math.max(slowerThan(own, earlier, 0), slowerThan(reference, earlier, stillOpen)),
                  Math.max(stragglers, openAt(Side.LEGACY, legacy, age).rate())));
    }
    double worst = 0;
    Check found = null;
    for (int first = 0; first < open.size(); first++) {
      Proportion sum = Proportion.NONE;
      double expected = 0;
      for (int last = first; last < open.size() && open.get(first).bad() > 0; last++) {
        sum = sum.plus(open.get(last));
        expected += usual.get(last);
        double rate = tolerance.over(Math.min(1, expected / sum.total()));
        double significance =
            sum.bad() < 2 || sum.rate() <= rate ? 0 : sum.significanceAt(rate) / CLUSTER;
        if (significance > Math.max(worst, Significance.DELAYS)) {
          worst = significance;
          found = newest(scope, sum, rate, youngest + first, youngest + last);
        }
      }
    }
    if (found != null) {
      results.addSuspicion(found, worst);
    }
  }

  private Check newest(
      JobTypeScope scope, Proportion open, double usual, int youngest, int oldest) {
    long now = judged.evidence.span().now();
    return scope
        .limit(NAME, usual)
        .in(
            new RateSeries.Stretch(
                now - AgeHistogram.start(oldest + 1), now - AgeHistogram.start(youngest), open),
            Verdict.INCONCLUSIVE,
            "%s, where %s would be usual. That aborts after %s."
                .formatted(
                    words(scope, open, AgeHistogram.start(youngest)),
                    ReportText.percent(usual),
                    ReportText.millis((double) deadline(scope))));
  }

  /** The fraction of messages whose outcome took longer than that, plus the {@code open} ones. */
  private static double slowerThan(Bin bin, long millis, double open) {
    double[] heard = bin.slots(BinCounter.HEARD);
    return new Proportion(
            AgeHistogram.atLeast(heard, AgeHistogram.start(AgeHistogram.of(millis))) + open,
            AgeHistogram.atLeast(heard, 0) + open)
        .rate();
  }

  private Proportion openAt(Side side, Bin bin, int age) {
    EvidenceSpan span = judged.evidence.span();
    double open = bin.count(BinCounter.SILENT, age) + bin.count(BinCounter.RETRYING, age);
    long from =
        Math.max(judged.evidence.from(side), span.now() - AgeHistogram.start(age + 1) + 1000);
    long sent =
        judged
            .evidence
            .activity(side)
            .sends
            .between(from, Math.min(span.to(), span.now() - AgeHistogram.start(age)));
    return new Proportion(open, Math.max(open, (double) sent));
  }
}
