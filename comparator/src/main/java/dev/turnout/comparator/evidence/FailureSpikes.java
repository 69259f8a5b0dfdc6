package dev.turnout.comparator.evidence;

import dev.turnout.comparator.evidence.bins.BinSequence;
import java.util.ArrayList;
import java.util.List;

/**
 * Sums up the spikes in which a job type failed far more than usual on legacy, but not entirely.
 *
 * @param worstRate the highest failure rate of any one bin
 * @param observedMillis how long legacy was observed
 */
public record FailureSpikes(int count, double worstRate, long longestMillis, long observedMillis) {
  public static final FailureSpikes NONE = new FailureSpikes(0, 0, 0, 0);

  private static final int FEWEST_FAILURES = 10;

  /** Consecutive bins with a raised failure rate; {@code to} is the end of the last one. */
  public record Spike(long from, long to, FailureCount worst) {
    long millis() {
      return to - from;
    }

    boolean contains(long start) {
      return start >= from && start < to;
    }
  }

  /** Finds the consecutive bins whose failure rate is far above {@code usual}. */
  public static List<Spike> above(double usual, BinSequence sequence, long width) {
    List<Spike> runs = new ArrayList<>();
    for (int i = 0; i < sequence.size(); i++) {
      FailureCount failures = FailureCount.of(sequence.bin(i));
      if (failures.bad() >= FEWEST_FAILURES
          && failures.badRate() >= OutageDetector.threshold(usual)) {
        long from = sequence.start(i);
        if (!runs.isEmpty() && runs.get(runs.size() - 1).to() >= from) {
          Spike before = runs.remove(runs.size() - 1);
          from = before.from();
          failures = before.worst().badRate() > failures.badRate() ? before.worst() : failures;
        }
        runs.add(new Spike(from, sequence.start(i) + width, failures));
      }
    }
    return runs;
  }

  FailureSpikes and(List<Spike> runs, long millis) {
    List<Spike> partial =
        runs.stream().filter(run -> run.worst().badRate() < FailureCount.HARDLY_WORKS).toList();
    return new FailureSpikes(
        count + partial.size(),
        partial.stream().mapToDouble(run -> run.worst().badRate()).reduce(worstRate, Math::max),
        partial.stream().mapToLong(Spike::millis).reduce(longestMillis, Math::max),
        observedMillis + millis);
  }

  /** Whether legacy has such spikes repeatedly, as a regular batch of renewals may cause. */
  public boolean recur() {
    return count >= 2;
  }

  /** Picks the later spikes that match these: no longer, and hardly worse or more frequent. */
  public List<Spike> explain(List<Spike> later, long period, double ratio, long width) {
    return later.stream()
        .filter(run -> run.millis() <= longestMillis + width)
        .filter(
            run -> run.worst().badRate() <= Math.min(FailureCount.HARDLY_WORKS, ratio * worstRate))
        .limit(1 + (long) (ratio * (count + 1) * period / observedMillis))
        .toList();
  }
}
