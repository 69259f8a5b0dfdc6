package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.FailingKeys;
import dev.turnout.comparator.evidence.Track;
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
record Bursts(Map<Long, Set<Integer>> groupsByBin, double newest) {
  private static final int FEWEST_FAILURES = 20;
  private static final int MOST_BINS_IN_A_WINDOW = 3;
  private static final int BINS_PER_BURST = 60;
  private static final int ALWAYS_ALLOWED = 4;

  static Bursts in(Scope route, Rate failures, FailingKeys keys) {
    Track track = route.tested();
    long window = route.limits().window().toMillis();
    long width = Bins.width(route.limits().window());
    Map<Long, Set<Integer>> groupsByBin = new HashMap<>();
    double newest = 0;
    for (Map.Entry<Integer, List<Integer>> group : concentrations(track, failures).entrySet()) {
      if (isLasting(track, group.getValue(), window)
          || keys.hasHopeless(group.getKey(), FEWEST_FAILURES / 2)) {
        continue;
      }
      for (int i : group.getValue()) {
        // A burst may start and end in the neighbouring bins.
        for (long start = track.start(i) - width; start <= track.start(i) + width; start += width) {
          groupsByBin.computeIfAbsent(start, added -> new HashSet<>()).add(group.getKey());
        }
        boolean recent = track.start(i) > track.start(track.size() - 1) - window;
        newest += recent ? failures.in(track.bin(i)).of(group.getKey()).bad() : 0;
      }
    }
    return new Bursts(groupsByBin, newest);
  }

  /** For each group of keys, the bins in which it failed far more than the others. */
  private static Map<Integer, List<Integer>> concentrations(Track track, Rate failures) {
    Map<Integer, List<Integer>> bins = new HashMap<>();
    for (int i = 0; i < track.size(); i++) {
      if (track.bin(i).total(Event.FAILED) < FEWEST_FAILURES) {
        continue;
      }
      KeyGroups groups = failures.in(track.bin(i));
      Sample all = groups.sum();
      for (int group = 0; group < Bin.GROUPS; group++) {
        Sample own = groups.of(group);
        if (own.bad() >= FEWEST_FAILURES && own.rate() >= 3 * all.minus(own).rate()) {
          bins.computeIfAbsent(group, added -> new ArrayList<>()).add(i);
        }
      }
    }
    return bins;
  }

  private static boolean isLasting(Track track, List<Integer> bins, long window) {
    return bins.size() > ALWAYS_ALLOWED + track.size() / BINS_PER_BURST
        || IntStream.range(MOST_BINS_IN_A_WINDOW, bins.size())
            .anyMatch(
                i ->
                    track.start(bins.get(i)) - track.start(bins.get(i - MOST_BINS_IN_A_WINDOW))
                        < window);
  }

  /** The same bins without the bursts' failed messages. */
  Track takenFrom(Track track) {
    return groupsByBin.isEmpty()
        ? track
        : track.map(i -> without(track.bin(i), groupsByBin.getOrDefault(track.start(i), Set.of())));
  }

  private static Bin without(Bin bin, Set<Integer> groups) {
    Bin rest = groups.isEmpty() ? bin : bin.copy();
    for (int group : groups) {
      double failed = rest.count(Event.FAILED, group);
      rest.add(Event.FAILED, group, -failed);
      rest.add(Event.FINISHED, group, -failed);
    }
    return rest;
  }
}
