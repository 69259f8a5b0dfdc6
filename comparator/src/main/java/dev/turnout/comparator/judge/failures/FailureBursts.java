package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.evidence.FailingKeys;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.KeyGroupCounts;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds short bursts of failures among a few keys that otherwise work. The messages cause them, as
 * with a customer's bad import, so legacy would have failed too. Failures that go on, come often,
 * or are all that a key has ever done do not count as a burst.
 *
 * @param groupsByBin the groups of keys that had a burst, by the start of each bin that it touched
 * @param newest how many failures the bursts of the newest window have
 */
public record FailureBursts(Map<Long, Set<Integer>> groupsByBin, double newest) {
  private static final int FEWEST_FAILURES = 20;
  private static final int MOST_BINS_IN_A_WINDOW = 3;
  private static final int BINS_PER_BURST = 60;
  private static final int ALWAYS_ALLOWED = 4;

  static FailureBursts in(JobTypeScope route, RateDefinition failures, FailingKeys keys) {
    BinSequence sequence = route.tested();
    long window = route.limits().window().toMillis();
    long width = Bins.width(route.limits().window());
    Map<Long, Set<Integer>> groupsByBin = new HashMap<>();
    double newest = 0;
    for (Map.Entry<Integer, List<Integer>> group : concentrations(sequence, failures).entrySet()) {
      if (isLasting(sequence, group.getValue(), window)
          || keys.hasKeyThatAlwaysFails(group.getKey(), FEWEST_FAILURES / 2)) {
        continue;
      }
      for (int i : group.getValue()) {
        // A burst may start and end in the neighbouring bins.
        for (long start = sequence.start(i) - width;
            start <= sequence.start(i) + width;
            start += width) {
          groupsByBin.computeIfAbsent(start, added -> new HashSet<>()).add(group.getKey());
        }
        boolean recent = sequence.start(i) > sequence.start(sequence.size() - 1) - window;
        newest += recent ? failures.in(sequence.bin(i)).of(group.getKey()).bad() : 0;
      }
    }
    return new FailureBursts(groupsByBin, newest);
  }

  /** For each group of keys, the bins in which it failed far more than the others. */
  private static Map<Integer, List<Integer>> concentrations(
      BinSequence sequence, RateDefinition failures) {
    Map<Integer, List<Integer>> bins = new HashMap<>();
    for (int i = 0; i < sequence.size(); i++) {
      if (sequence.bin(i).total(BinCounter.FAILED) < FEWEST_FAILURES) {
        continue;
      }
      KeyGroupCounts groups = failures.in(sequence.bin(i));
      Proportion all = groups.sum();
      for (int group = 0; group < Bin.GROUPS; group++) {
        Proportion own = groups.of(group);
        if (own.bad() >= FEWEST_FAILURES && own.rate() >= 3 * all.minus(own).rate()) {
          bins.computeIfAbsent(group, added -> new ArrayList<>()).add(i);
        }
      }
    }
    return bins;
  }

  private static boolean isLasting(BinSequence sequence, List<Integer> bins, long window) {
    return bins.size() > ALWAYS_ALLOWED + sequence.size() / BINS_PER_BURST
        || IntStream.range(MOST_BINS_IN_A_WINDOW, bins.size())
            .anyMatch(
                i ->
                    sequence.start(bins.get(i))
                            - sequence.start(bins.get(i - MOST_BINS_IN_A_WINDOW))
                        < window);
  }

  /** The same bins without the bursts' failed messages. */
  public BinSequence removedFrom(BinSequence sequence) {
    return groupsByBin.isEmpty()
        ? sequence
        : sequence.map(
            i -> without(sequence.bin(i), groupsByBin.getOrDefault(sequence.start(i), Set.of())));
  }

  private static Bin without(Bin bin, Set<Integer> groups) {
    Bin rest = groups.isEmpty() ? bin : bin.copy();
    for (int group : groups) {
      double failed = rest.count(BinCounter.FAILED, group);
      rest.add(BinCounter.FAILED, group, -failed);
      rest.add(BinCounter.FINISHED, group, -failed);
    }
    return rest;
  }
}
