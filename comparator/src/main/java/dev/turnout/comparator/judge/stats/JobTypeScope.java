package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.judge.CheckLimit;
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
public record JobTypeScope(
    Side side,
    @Nullable String jobType,
    BinSequence tested,
    BinSequence legacy,
    Bin earlier,
    Supplier<List<JobTypeScope>> parts,
    AbortLimits limits) {

  /** Such as {@code error_rate:refund}. */
  public String name(String check) {
    return jobType == null ? check : check + ":" + jobType;
  }

  public String noun() {
    return jobType == null ? "message" : jobType + " message";
  }

  public CheckLimit limit(String check, @Nullable Double value) {
    return new CheckLimit(name(check), side, value, Check.Unit.FRACTION);
  }

  public RateSeries series(RateDefinition rate) {
    return new RateSeries(tested, rate, limits.window());
  }

  /** All that is known of legacy, from this period and before it. */
  public Bin reference() {
    return earlier.copy().add(legacy.whole(), 1);
  }

  public double finishedOnLegacy() {
    return earlier.total(BinCounter.FINISHED) + legacy.whole().total(BinCounter.FINISHED);
  }

  public JobTypeScope withLegacy(BinSequence other) {
    return new JobTypeScope(side, jobType, tested, other, earlier, parts, limits);
  }

  public JobTypeScope withTested(BinSequence other) {
    return new JobTypeScope(side, jobType, other, legacy, earlier, parts, limits);
  }
}
