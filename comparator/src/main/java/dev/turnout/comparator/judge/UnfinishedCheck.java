package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Ages;
import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.evidence.Tally;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Checks whether the tested side leaves more messages unfinished than legacy does. */
final class UnfinishedCheck {
  private static final String NAME = "unfinished";
  private static final BigDecimal MOST = new BigDecimal("0.5");

  /** Ages are not counted by key, so the check assumes that messages get stuck in threes. */
  private static final double CLUSTER = 3;

  /** The delay that writing the ledger and reading outcomes add by themselves. */
  private static final long SLACK_MILLIS = 5000;

  /** A message may take this many times the usual time and still count as normal. */
  private static final double LEEWAY = 1.25;

  private final Trial trial;
  private final Ruling ruling;
  private final long maturity;
  private final boolean silenceCounts;
  private final Excess.Tolerance tolerance;

  /** With {@code silenceCounts} false, only retries count: nobody has to keep that side running. */
  UnfinishedCheck(Trial trial, Ruling ruling, boolean silenceCounts) {
    this.trial = trial;
    this.ruling = ruling;
    this.silenceCounts = silenceCounts && trial.isSilenceReal(trial.side);
    maturity = trial.limits.maturity().toMillis();
    tolerance = new Excess.Tolerance(trial.limits.ratio(), 0, CLUSTER, false);
  }

  /** Twice what legacy's slowest messages take, retries included. */
  private static long legacyNeeds(Scope scope) {
    return 2 * Ages.quantile(scope.reference().slots(Event.ENDED), 0.999);
  }

  /** How long a message is waited for. Its consumer may be behind, and its outcomes late. */
  static long deadline(Scope scope) {
    return Math.max(Tally.PATIENCE * scope.limits().maturity().toMillis(), legacyNeeds(scope));
  }

  /** {@code unreadable} means that the side's outcome files cannot be read, so nothing aborts. */
  void judge(boolean unreadable) {
    if (trial.whole().tested().whole().unfinished() == 0) {
      return;
    }
    for (Scope scope : trial.routeAndJobTypes(type -> true)) {
      if (scope.tested().whole().unfinished() > 0) {
        overdue(scope, unreadable);
      }
    }
    if (silenceCounts && !ruling.has(NAME, trial.side)) {
      newest(trial.whole());
    }
  }

  private void overdue(Scope scope, boolean unreadable) {
    long deadline = deadline(scope);
    Rate overdue = olderThan(deadline, silenceCounts);
    // A reported attempt rules out a backlog or a late log, so retries get a shorter deadline.
    long usual = Ages.quantile(scope.tested().whole().slots(Event.HEARD), 0.5);
    long sooner = Math.min(deadline, Math.max(maturity, legacyNeeds(scope)) + 4 * usual);
    Optional<Check> abort =
        abort(scope, overdue, deadline, 0)
            .or(() -> abort(scope, olderThan(sooner, false), sooner, MOST.doubleValue()));
    if (abort.isPresent() && !unreadable) {
      ruling.add(abort.get());
    } else {
      Excess.lately(scope, overdue, asSlow(deadline), tolerance)
          .ifPresent(
              found ->
                  ruling.suspect(
                      check(scope, found, deadline, Verdict.INCONCLUSIVE), found.surprise()));
    }
  }

  private Optional<Check> abort(Scope scope, Rate overdue, long age, double leastRate) {
    if (scope.legacy().size() == 0 && scope.finishedOnLegacy() == 0) {
      return abortWithoutLegacy(scope);
    }
    return Excess.anywhere(scope, overdue, asSlow(age), tolerance).stream()
        .filter(found -> found.aborts(found.overall()) && found.tested().rate() >= leastRate)
        .max(Comparator.comparingDouble(Excess.Finding::overall))
        .map(found -> check(scope, found, age, Verdict.ABORT));
  }

  /** Uses a fixed limit. A consumer that has never reported is skipped, as it may have no hook. */
  private Optional<Check> abortWithoutLegacy(Scope scope) {
    Bin all = trial.whole().tested().whole();
    long deadline = deadline(scope);
    AbsoluteRate absolute =
        new AbsoluteRate(
            scope.limit(NAME, MOST.doubleValue()),
            MOST,
            sample -> words(scope, sample, deadline),
            true);
    return all.total(Event.FINISHED) + all.total(Event.RETRYING) == 0
        ? Optional.empty()
        : absolute
            .breach(scope.series(olderThan(deadline, silenceCounts)), trial.limits.window())
            .map(
                breach ->
                    absolute.abort(
                        breach,
                        " Legacy's own time is not known; if they need longer, raise `abort.maturity`."))
            // A job type that legacy never had may be meant to run later, so it does not abort.
            .map(check -> scope.jobType() == null ? check : check.with(Verdict.INCONCLUSIVE, ""));
  }

  static Rate olderThan(long age, boolean silent) {
    return among(
        bin ->
            Ages.atLeast(bin.slots(Event.RETRYING), age)
                + (silent ? Ages.atLeast(bin.slots(Event.SILENT), age) : 0));
  }

  /** Counts legacy's messages that took, or have been waiting, at least half of {@code age}. */
  private Rate asSlow(long age) {
    boolean silent = trial.isSilenceReal(Side.LEGACY);
    return among(
        bin ->
            Ages.atLeast(bin.slots(Event.HEARD), age / 2)
                + Ages.atLeast(bin.slots(Event.RETRYING), age / 2)
                + (silent ? Ages.atLeast(bin.slots(Event.SILENT), age / 2) : 0));
  }

  private static Rate among(ToDoubleFunction<Bin> bad) {
    return new Rate(
        bin -> new double[] {bad.applyAsDouble(bin)},
        bin -> new double[] {bin.total(Event.FINISHED) + bin.unfinished()});
  }

  private Check check(Scope scope, Excess.Finding found, long age, Verdict status) {
    return scope
        .limit(NAME, found.tolerated())
        .in(
            found.stretch(),
            status,
            "%s (%s), %s. If they need longer, raise `abort.maturity`."
                .formatted(
                    words(scope, found.tested(), age),
                    Words.percent(found.tested().rate()),
                    found.against()));
  }

  private String words(Scope scope, Sample sample, long age) {
    return "%s were not finished by the %s after %s"
        .formatted(sample.of(scope.noun()), trial.side.label(), Words.millis((double) age));
  }

  /** Compares the unfinished messages of each age with what either side usually has by then. */
  private void newest(Scope scope) {
    long slack = Math.min(SLACK_MILLIS, maturity);
    int youngest = Ages.of(slack) + 1;
    int oldest = Ages.of(deadline(scope));
    Bin own = scope.tested().whole();
    Bin legacy = scope.legacy().whole();
    Bin reference = scope.reference();
    double stragglers = 1 / (reference.total(Event.FINISHED) + own.total(Event.FINISHED) + 100);
    // Legacy's unfinished messages, now or at the end of a step, count among its slowest.
    double stillOpen =
        trial.isSilenceReal(Side.LEGACY)
            ? Ages.atLeast(reference.slots(Event.SILENT), maturity)
                + reference.total(Event.RETRYING)
            : 0;
    List<Sample> open = new ArrayList<>();
    List<Double> usual = new ArrayList<>();
    for (int age = youngest; age <= oldest; age++) {
      long earlier = Math.round((Ages.start(age) - slack) / LEEWAY);
      Sample here = openAt(trial.side, own, age);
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
      Sample sum = Sample.NONE;
      double expected = 0;
      for (int last = first; last < open.size() && open.get(first).bad() > 0; last++) {
        sum = sum.plus(open.get(last));
        expected += usual.get(last);
        double rate = tolerance.over(Math.min(1, expected / sum.total()));
        double surprise = sum.bad() < 2 || sum.rate() <= rate ? 0 : sum.surpriseAt(rate) / CLUSTER;
        if (surprise > Math.max(worst, Surprise.DELAYS)) {
          worst = surprise;
          found = newest(scope, sum, rate, youngest + first, youngest + last);
        }
      }
    }
    if (found != null) {
      ruling.suspect(found, worst);
    }
  }

  private Check newest(Scope scope, Sample open, double usual, int youngest, int oldest) {
    long now = trial.evidence.span().now();
    return scope
        .limit(NAME, usual)
        .in(
            new Series.Stretch(now - Ages.start(oldest + 1), now - Ages.start(youngest), open),
            Verdict.INCONCLUSIVE,
            "%s, where %s would be usual. That aborts after %s."
                .formatted(
                    words(scope, open, Ages.start(youngest)),
                    Words.percent(usual),
                    Words.millis((double) deadline(scope))));
  }

  /** The fraction of messages whose outcome took longer than that, plus the {@code open} ones. */
  private static double slowerThan(Bin bin, long millis, double open) {
    double[] heard = bin.slots(Event.HEARD);
    return new Sample(
            Ages.atLeast(heard, Ages.start(Ages.of(millis))) + open, Ages.atLeast(heard, 0) + open)
        .rate();
  }

  private Sample openAt(Side side, Bin bin, int age) {
    Span span = trial.evidence.span();
    double open = bin.count(Event.SILENT, age) + bin.count(Event.RETRYING, age);
    long from = Math.max(trial.evidence.from(side), span.now() - Ages.start(age + 1) + 1000);
    long sent =
        trial
            .evidence
            .activity()
            .of(side)
            .sends
            .between(from, Math.min(span.to(), span.now() - Ages.start(age)));
    return new Sample(open, Math.max(open, (double) sent));
  }
}
