package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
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

  private final Trial trial;
  private final Ruling ruling;
  private final SideActivity own;
  private final SideActivity legacy;
  private final long window;

  private record Found(Series.Stretch stretch, double tolerated, double surprise) {}

  DeadLetterCheck(Trial trial, Ruling ruling) {
    this.trial = trial;
    this.ruling = ruling;
    own = trial.evidence.activity().of(trial.side);
    legacy = trial.evidence.activity().of(Side.LEGACY);
    window = trial.limits.window().toMillis();
  }

  void judge() {
    RouteEvidence evidence = trial.evidence;
    long from =
        Math.max(
            evidence.from(trial.side), own.firstRouted() == Long.MAX_VALUE ? 0 : own.firstRouted());
    long to = evidence.span().to();
    if (own.deadLetters.between(from, to) > 0) {
      // An unfinished message may have failed, with its outcome still on the way.
      double open =
          trial.isSilenceReal(trial.side) ? trial.whole().tested().whole().unfinished() : 0;
      long step = Math.max(window / 2, (to - from) / MOST_WINDOWS) + 1;
      Stream.concat(
              Stream.of(excess(from, to, open)),
              LongStream.iterate(to, end -> end > from, end -> end - step)
                  .mapToObj(end -> excess(Math.max(from, end - window), end, open)))
          .max(Comparator.comparingDouble(Found::surprise))
          .ifPresent(found -> conclude(found, from, to));
    }
    if (evidence.span().open() && !ruling.has("dlq_arrivals", trial.side)) {
      evidence
          .probes()
          .latest(trial.side, Reading.Subject.DLQ)
          .filter(reading -> !reading.known())
          .ifPresent(
              reading ->
                  ruling.add(
                      limit(null)
                          .unknown(
                              "Dead letters of the "
                                  + trial.side.label()
                                  + " cannot be counted. "
                                  + reading.doubt())));
    }
  }

  private Found excess(long from, long to, double open) {
    double dead = (double) own.deadLetters.between(from, to);
    double messages =
        Math.max(
            dead, (double) Math.max(own.sends.between(from, to), own.reports.between(from, to)));
    Series.Stretch stretch = new Series.Stretch(from, to, new Sample(dead, messages));
    if (dead == 0) {
      return new Found(stretch, 0, 0);
    }
    double failed = own.failures.between(from - window, to + window) + open;
    Sample theirs = onLegacy(from - window, to + window);
    double unexplained =
        Math.max(0, theirs.bad() - legacy.failures.between(from - window, to + window));
    double tolerated =
        Math.min(
            1,
            trial.limits.ratio()
                * (failed / messages + 3 * new Sample(unexplained, theirs.total()).rate()));
    double size = Math.max(theirs.total(), messages);
    return new Found(
        stretch, tolerated, stretch.sample().surpriseOver(new Sample(tolerated * size, size)));
  }

  private Sample onLegacy(long from, long to) {
    return legacy.countsDeadLetters()
        ? new Sample(
            (double) legacy.deadLetters.between(from, to), (double) legacy.sends.between(from, to))
        : Sample.NONE;
  }

  private void conclude(Found found, long from, long to) {
    Sample sample = found.stretch().sample();
    Sample theirs = onLegacy(from, to);
    if (found.surprise() >= Surprise.DELAYS) {
      boolean aborts =
          found.surprise() >= Surprise.ABORTS
              && (theirs.total() >= Trial.ENOUGH
                  || sample.rate() - found.tolerated() > SURELY_TOO_MANY);
      Check check =
          check(
              found,
              aborts ? Verdict.ABORT : Verdict.INCONCLUSIVE,
              "more than its reported failures explain");
      if (aborts) {
        ruling.add(check);
        return;
      }
      // A past window that may be chance must not block the plan for the rest of the step.
      boolean current = found.stretch().to() == to;
      ruling.suspect(check, current ? found.surprise() : 0);
    }
    Found whole = excess(from, to, 0);
    Sample tripled = new Sample(Math.min(theirs.total(), 3 * theirs.bad()), theirs.total());
    boolean legacyKeepsThem = legacy.failures.between(from, to) > 3 * theirs.bad();
    if (legacyKeepsThem
        && !ruling.has("dlq_arrivals", trial.side)
        && whole.stretch().sample().surpriseOver(tripled) >= Surprise.ABORTS) {
      ruling.add(
          check(
              new Found(whole.stretch(), tripled.rate(), 0),
              Verdict.INCONCLUSIVE,
              "against " + Words.percent(theirs.rate()) + " on legacy"));
    }
  }

  private Check check(Found found, Verdict status, String why) {
    Sample sample = found.stretch().sample();
    return limit(found.tolerated())
        .in(
            found.stretch(),
            status,
            "%s arrived from the %s for %s (%s), %s. To accept them, write `abort.dlq_arrivals`."
                .formatted(
                    Words.count(Math.round(sample.bad()), "dead letter"),
                    trial.side.label(),
                    Words.count(Math.round(sample.total()), "message"),
                    Words.percent(sample.rate()),
                    why));
  }

  private Limit limit(@Nullable Double value) {
    return new Limit("dlq_arrivals", trial.side, value, Check.Unit.FRACTION);
  }
}
