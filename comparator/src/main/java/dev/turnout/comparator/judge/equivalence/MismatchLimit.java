package dev.turnout.comparator.judge.equivalence;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.FixedRateLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A limit on differences between two runs of the same messages. It is zero unless configured.
 *
 * @param name the key under {@code abort}
 * @param noun what is compared, such as "effect"
 * @param place such as " in invoices"
 * @param otherwise more ways to accept a difference, as the end of a sentence
 */
record MismatchLimit(
    String name,
    @Nullable BigDecimal written,
    String noun,
    String place,
    String otherwise,
    Duration window) {

  /** At this significance, even a few differences show that the true rate is over the limit. */
  private static final double PLAINLY_ABOVE = 5;

  CheckLimit limit() {
    return new CheckLimit(name, Side.SHADOW, JudgedSide.rate(written), Check.Unit.FRACTION);
  }

  /** The series must not be empty. */
  Check judge(RateSeries series) {
    RateSeries.Stretch all = series.all();
    Proportion sample = all.sample();
    FixedRateLimit absolute =
        new FixedRateLimit(
            limit(), requireNonNullElse(written, BigDecimal.ZERO), this::words, false);
    if (written == null || written.signum() == 0) {
      if (sample.bad() == 0) {
        return same(all);
      }
      double worst = absolute.breach(series, window).orElse(all).sample().rate();
      return limit()
          .in(
              all,
              Verdict.ABORT,
              "%s (%s).%s"
                  .formatted(
                      words(sample), ReportText.percent(sample.rate()), acceptance(worst, sample)));
    }
    boolean plainlyAbove =
        sample.above(written) && sample.significanceAt(written.doubleValue()) >= PLAINLY_ABOVE;
    RateSeries.Stretch breach = absolute.breach(series, window).orElse(plainlyAbove ? all : null);
    if (breach != null) {
      return absolute.abort(breach, acceptance(breach.sample().rate(), sample));
    }
    Check check = absolute.within(series, window);
    return check.status() == Verdict.PASS && sample.bad() == 0 ? same(all) : check;
  }

  private String words(Proportion sample) {
    return sample.of(noun) + place + " differ";
  }

  private Check same(RateSeries.Stretch all) {
    double compared = all.sample().total();
    return limit()
        .in(
            all,
            Verdict.PASS,
            "No difference in %s%s, which rules out a rate above %s."
                .formatted(
                    ReportText.count(Math.round(compared), noun),
                    place,
                    ReportText.ruledOut(compared)));
  }

  /** Suggests a limit that the worst window meets, and that the count compared can prove. */
  private String acceptance(double worst, Proportion all) {
    return " To accept that, write `abort.%s: %s`%s."
        .formatted(name, JudgedSide.roundedUp(Math.max(worst, 2 / all.total())), otherwise);
  }
}
