package dev.turnout.comparator.tally;

import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.Measure;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Adds up the outcomes, errors and timings of one job type on one side, for the report. */
final class JobTypeTally {
  private static final int ERROR_TYPES = 50;
  private static final int COMMON_TYPES = 50;
  private static final int DURATION = Measure.ALL.indexOf(Measure.DURATION_MS);

  final OutcomeCounts outcomes = new OutcomeCounts();
  long routed;
  long deadLetters;

  private final Map<Integer, Long> errors = new HashMap<>();
  private final DurationHistogram durations;
  private final DurationHistogram waits;
  private final float[] measures = new float[Measure.ALL.size()];
  private final double[] sums = new double[measures.length];
  private final long[] counts = new long[measures.length];

  /** {@code earlier} is how many job types the side has shown before this one. */
  JobTypeTally(int earlier) {
    durations = new DurationHistogram(3, earlier >= COMMON_TYPES);
    waits = new DurationHistogram(2, earlier >= COMMON_TYPES);
  }

  void add(SideHistory onSide) {
    outcomes.add(onSide);
    BlockEntry sent = onSide.routed();
    double started = Double.POSITIVE_INFINITY;
    for (BlockEntry attempt : onSide.attempts()) {
      attempt.measures(measures);
      for (int i = 0; i < measures.length; i++) {
        if (!Float.isNaN(measures[i])) {
          sums[i] += measures[i];
          counts[i]++;
        }
      }
      double duration = measures[DURATION];
      if (!Double.isNaN(duration)) {
        durations.add(duration);
      }
      if (attempt.timed()) {
        started = Math.min(started, attempt.time() - (Double.isNaN(duration) ? 0 : duration));
      }
      int error = attempt.label();
      if (error != NameTable.NONE) {
        errors.merge(
            errors.size() < ERROR_TYPES || errors.containsKey(error) ? error : NameTable.OTHER,
            1L,
            Long::sum);
      }
    }
    if (sent != null && Double.isFinite(started)) {
      waits.add(Math.max(0, started - sent.time()));
    }
  }

  JobTypeReport report(NameTable names, boolean deadLettersRead) {
    Map<String, Long> errorTypes = new LinkedHashMap<>();
    errors.entrySet().stream()
        .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
        .forEach(error -> errorTypes.put(names.of(error.getKey()), error.getValue()));
    Map<String, Double> means = new LinkedHashMap<>();
    for (int i = 0; i < sums.length; i++) {
      if (counts[i] > 0) {
        means.put(Measure.ALL.get(i).field(), Math.round(sums[i] / counts[i] * 1000) / 1000.0);
      }
    }
    return new JobTypeReport(
        routed,
        outcomes.messages,
        outcomes.attempts,
        outcomes.success,
        outcomes.failed,
        outcomes.retries,
        errorTypes,
        deadLettersRead ? deadLetters : null,
        durations.percentiles(),
        waits.percentiles(),
        means);
  }
}
