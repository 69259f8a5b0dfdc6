package dev.turnout.comparator.judge.queues;

import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.judge.stats.Significance;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.SideReading;
import java.util.Comparator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When {@code dlq_arrivals} is not set, checks for dead letters that neither the side's reported
 * failures nor legacy's dead letters explain. Reported failures have their own check.
 */
final class DeadLetterCheck {
  /** Without enough of legacy's figures, a smaller excess is inconclusive and does not abort. */
  private static final double SURELY_TOO_MANY = 0.01;

  private static final int MOST_WINDOWS = 3000;

  private final JudgedSide judged;
  private final CheckResults results;
  private final SideActivity own;
  private final SideActivity legacy;
  private final long window;

  private record Found(RateSeries.Stretch stretch, double tolerated, double significance) {}

  DeadLetterCheck(JudgedSide judged, CheckResults results) {
    this.judged = judged;
    this.results = results;
    own = judged.evidence.activity(judged.side);
    legacy = judged.evidence.activity(Side.LEGACY);
    window = judged.limits.window().toMillis();
  }

  void judge() {
    RouteEvidence evidence = judged.evidence;
    long from =
        Math.max(
            evidence.from(judged.side),
            own.firstRouted() == Long.MAX_VALUE ? 0 : own.firstRouted());
    long to = evidence.span().to();
    if (own.deadLetters.between(from, to) > 0) {
      // An unfinished message may have failed, with its outcome still on the way.
      double open =
          judged.isSilenceReal(judged.side) ? judged.whole().tested().whole().unfinished() : 0;
      long step = Math.max(window / 2, (to - from) / MOST_WINDOWS) + 1;
      Stream.concat(
              Stream.of(excess(from, to, open)),
              LongStream.iterate(to, end -> end > from, end -> end - step)
                  .mapToObj(end -> excess(Math.max(from, end - window), end, open)))
          .max(Comparator.comparingDouble(Found::significance))
          .ifPresent(found -> conclude(found, from, to));
    }
    if (evidence.span().open() && !results.has("dlq_arrivals", judged.side)) {
      String uncounted = "Dead letters of the " + judged.side.label() + " cannot be counted. ";
      evidence
          .readings()
          .latest(judged.side, SideReading.Subject.DLQ)
          .filter(reading -> !reading.known() || DeadLetterCounter.PENDING.equals(reading.doubt()))
          .ifPresent(reading -> results.add(limit(null).unknown(uncounted + reading.doubt())));
    }
  }

  private Found excess(long from, long to, double open) {
    double dead = (double) own.deadLetters.between(from, to);
    double messages =
        Math.max(
            dead, (double) Math.max(own.sends.between(from, to), own.reports.between(from, to)));
    RateSeries.Stretch stretch = new RateSeries.Stretch(from, to, new Proportion(dead, messages));
    if (dead == 0) {
      return new Found(stretch, 0, 0);
    }
    double failed = own.failures.between(from - window, to + window) + open;
    Proportion theirs = onLegacy(from - window, to + window);
    double unexplained =
        Math.max(0, theirs.bad() - legacy.failures.between(from - window, to + window));
    double tolerated =
        Math.min(
            1,
            judged.limits.ratio()
                * (failed / messages + 3 * new Proportion(unexplained, theirs.total()).rate()));
    double size = Math.max(theirs.total(), messages);
    return new Found(
        stretch,
        tolerated,
        stretch.sample().significanceOver(new Proportion(tolerated * size, size)));
  }

  private Proportion onLegacy(long from, long to) {
    return legacy.countsDeadLetters()
        ? new Proportion(
            (double) legacy.deadLetters.between(from, to), (double) legacy.sends.between(from, to))
        : Proportion.NONE;
  }

  private void conclude(Found found, long from, long to) {
    Proportion sample = found.stretch().sample();
    Proportion theirs = onLegacy(from, to);
    if (found.significance() >= Significance.DELAYS) {
      boolean aborts =
          found.significance() >= Significance.ABORTS
              && (theirs.total() >= JudgedSide.ENOUGH
                  || sample.rate() - found.tolerated() > SURELY_TOO_MANY);
      Check check =
          check(
              found,
              aborts ? Verdict.ABORT : Verdict.INCONCLUSIVE,
              "more than its reported failures explain");
      if (aborts) {
        results.add(check);
        return;
      }
      // A past window that may be chance must not block the plan for the rest of the step.
      boolean current = found.stretch().to() == to;
      results.addSuspicion(check, current ? found.significance() : 0);
    }
    Found whole = excess(from, to, 0);
    Proportion tripled = new Proportion(Math.min(theirs.total(), 3 * theirs.bad()), theirs.total());
    boolean legacyKeepsThem = legacy.failures.between(from, to) > 3 * theirs.bad();
    if (legacyKeepsThem
        && !results.has("dlq_arrivals", judged.side)
        && whole.stretch().sample().significanceOver(tripled) >= Significance.ABORTS) {
      results.add(
          check(
              new Found(whole.stretch(), tripled.rate(), 0),
              Verdict.INCONCLUSIVE,
              "against " + ReportText.percent(theirs.rate()) + " on legacy"));
    }
  }

  private Check check(Found found, Verdict status, String why) {
    Proportion sample = found.stretch().sample();
    return limit(found.tolerated())
        .in(
            found.stretch(),
            status,
            "%s arrived from the %s for %s (%s), %s. To accept them, write `abort.dlq_arrivals`."
                .formatted(
                    ReportText.count(Math.round(sample.bad()), "dead letter"),
                    judged.side.label(),
                    ReportText.count(Math.round(sample.total()), "message"),
                    ReportText.percent(sample.rate()),
                    why));
  }

  private CheckLimit limit(@Nullable Double value) {
    return new CheckLimit("dlq_arrivals", judged.side, value, Check.Unit.FRACTION);
  }
}
