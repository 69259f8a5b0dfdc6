package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Track;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The bins of one or more job types, on the tested side and on legacy.
 *
 * @param jobType null for several
 * @param earlier legacy's figures from before the step
 * @param parts one scope for each job type, where there are several
 */
record Scope(
    Side side,
    @Nullable String jobType,
    Track tested,
    Track legacy,
    Bin earlier,
    Supplier<List<Scope>> parts,
    AbortLimits limits) {

  /** Such as {@code error_rate:refund}. */
  String name(String check) {
    return jobType == null ? check : check + ":" + jobType;
  }

  String noun() {
    return jobType == null ? "message" : jobType + " message";
  }

  Limit limit(String check, @Nullable Double value) {
    return new Limit(name(check), side, value, Check.Unit.FRACTION);
  }

  Series series(Rate rate) {
    return new Series(tested, rate, limits.window());
  }

  /** All that is known of legacy, from this period and before it. */
  Bin reference() {
    return earlier.copy().add(legacy.whole(), 1);
  }

  double finishedOnLegacy() {
    return earlier.total(Event.FINISHED) + legacy.whole().total(Event.FINISHED);
  }

  Scope withLegacy(Track other) {
    return new Scope(side, jobType, tested, other, earlier, parts, limits);
  }

  Scope withTested(Track other) {
    return new Scope(side, jobType, other, legacy, earlier, parts, limits);
  }
}
