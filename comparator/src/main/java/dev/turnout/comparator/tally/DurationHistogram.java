package dev.turnout.comparator.tally;

import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.ReportText;
import org.HdrHistogram.AbstractHistogram;
import org.HdrHistogram.IntCountsHistogram;
import org.HdrHistogram.PackedHistogram;
import org.jspecify.annotations.Nullable;

/** Percentiles of times in milliseconds, in constant memory. */
final class DurationHistogram {
  private static final double LONGEST_MILLIS = 1e10;

  private static final int BUSY = 20_000;

  private final int digits;
  private AbstractHistogram micros;

  /** A packed histogram is small and a plain one is fast, so a busy one is converted to plain. */
  DurationHistogram(int digits, boolean packed) {
    this.digits = digits;
    micros = packed ? new PackedHistogram(digits) : new IntCountsHistogram(digits);
  }

  void add(double millis) {

    if (micros.getTotalCount() == BUSY) {
      AbstractHistogram plain = new IntCountsHistogram(digits);
      plain.add(micros);
      micros = plain;
    }
    micros.recordValue(Math.round(Math.min(millis, LONGEST_MILLIS) * 1000));
  }

  JobTypeReport.@Nullable Percentiles percentiles() {
    AbstractHistogram all = micros;
    return all.getTotalCount() == 0
        ? null
        : new JobTypeReport.Percentiles(at(all, 50), at(all, 95), at(all, 99), at(all, 100));
  }

  private static double at(AbstractHistogram all, double percentile) {
    long value = all.medianEquivalentValue(all.getValueAtPercentile(percentile));
    return Double.parseDouble(ReportText.rounded(value / 1000.0));
  }
}
