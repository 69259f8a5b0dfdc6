package dev.turnout.comparator.judge;

import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One limit on one side. Its methods build the {@link Check} that reports on it. */
public record CheckLimit(
    String name, @Nullable Side side, @Nullable Double value, Check.Unit unit) {
  /** An inconclusive check that has no figure and no limit. */
  public static Check doubt(String name, Side side, String why) {
    return new CheckLimit(name, side, null, Check.Unit.MESSAGES).unknown(why);
  }

  public Check unknown(String why) {
    return whole(Verdict.INCONCLUSIVE, null, why);
  }

  /** A check of the whole period, with no worst window. */
  public Check whole(Verdict status, @Nullable Double observed, String detail) {
    return new Check(name, side, status, observed, value, unit, null, null, detail);
  }

  public Check in(RateSeries.Stretch stretch, Verdict status, String detail) {
    return between(stretch.from(), stretch.to(), status, stretch.sample().rate(), detail);
  }

  public Check between(long from, long to, Verdict status, double observed, String detail) {
    return new Check(
        name,
        side,
        status,
        observed,
        value,
        unit,
        Instant.ofEpochMilli(from),
        Instant.ofEpochMilli(to),
        detail);
  }

  public String shown() {
    return unit.show(value);
  }
}
