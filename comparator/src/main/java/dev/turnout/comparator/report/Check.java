package dev.turnout.comparator.report;

import dev.turnout.messages.Side;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check: a limit, and what was observed in the worst window.
 *
 * @param side null when it concerns the route
 * @param observed null when unknown
 * @param detail a sentence that gives the reason for the status
 */
public record Check(
    String name,
    @Nullable Side side,
    Verdict status,
    @Nullable Double observed,
    @Nullable Double limit,
    Unit unit,
    @Nullable Instant windowFrom,
    @Nullable Instant windowTo,
    String detail) {

  /** The name of the check that fails when a worker with real effects has run a shadow's copy. */
  public static final String REAL_EFFECTS = "real_effects";

  /** An inconclusive check that replaces all others when their evidence could not be read. */
  public static Check unread(String name, String why) {
    return new Check(name, null, Verdict.INCONCLUSIVE, null, null, Unit.MESSAGES, null, null, why);
  }

  public boolean aborts() {
    return status == Verdict.ABORT;
  }

  /** A copy with another status, and with {@code more} appended to its detail. */
  public Check with(Verdict other, String more) {
    return new Check(name, side, other, observed, limit, unit, windowFrom, windowTo, detail + more);
  }

  /** What {@code observed} and {@code limit} count. A rate of 2% is the fraction 0.02. */
  public enum Unit {
    FRACTION,
    MESSAGES,
    SECONDS;

    public String show(@Nullable Double value) {
      if (value == null) {
        return ReportText.UNKNOWN;
      }
      return switch (this) {
        case FRACTION -> ReportText.percent(value);
        case MESSAGES -> ReportText.number(Math.round(value));
        case SECONDS -> ReportText.millis(value * 1000);
      };
    }
  }
}
