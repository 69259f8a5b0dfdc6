package dev.turnout.comparator.evidence;

import java.util.ArrayList;
import java.util.List;

/**
 * Sums up the spikes in which a job type failed far more than usual on legacy, but not entirely.
 *
 * @param worstRate the highest failure rate of any one bin
 * @param observedMillis how long legacy was observed
 */
public record BadSpells(int count, double worstRate, long longestMillis, long observedMillis) {
  public static final BadSpells NONE = new BadSpells(0, 0, 0, 0);

  private static final int FEWEST_FAILURES = 10;

  /** Consecutive bins with a raised failure rate; {@code to} is the end of the last one. */
  public record Run(long from, long to, Spell worst) {
    long millis() {
      return to - from;
    }

    boolean contains(long start) {
      return start >= from && start < to;
    }
  }

  /** Finds the consecutive bins whose failure rate is far above {@code usual}. */
  public static List<Run> above(double usual, Track track, long width) {
    List<Run> runs = new ArrayList<>();
    for (int i = 0; i < track.size(); i++) {
      Spell spell = Spell.of(track.bin(i));
      if (spell.bad() >= FEWEST_FAILURES && spell.badRate() >= Outages.threshold(usual)) {
        long from = track.start(i);
        if (!runs.isEmpty() && runs.get(runs.size() - 1).to() >= from) {
          Run before = runs.remove(runs.size() - 1);
          from = before.from();
          spell = before.worst().badRate() > spell.badRate() ? before.worst() : spell;
        }
        runs.add(new Run(from, track.start(i) + width, spell));
      }
    }
    return runs;
  }

  BadSpells and(List<Run> runs, long millis) {
    List<Run> partial =
        runs.stream().filter(run -> run.worst().badRate() < Spell.HARDLY_WORKS).toList();
    return new BadSpells(
        count + partial.size(),
        partial.stream().mapToDouble(run -> run.worst().badRate()).reduce(worstRate, Math::max),
        partial.stream().mapToLong(Run::millis).reduce(longestMillis, Math::max),
        observedMillis + millis);
  }

  /** Whether legacy has such spikes repeatedly, as a regular batch of renewals may cause. */
  public boolean recur() {
    return count >= 2;
  }

  /** Picks the later spikes that match these: no longer, and hardly worse or more frequent. */
  public List<Run> explain(List<Run> later, long period, double ratio, long width) {
    return later.stream()
        .filter(run -> run.millis() <= longestMillis + width)
        .filter(run -> run.worst().badRate() <= Math.min(Spell.HARDLY_WORKS, ratio * worstRate))
        .limit(1 + (long) (ratio * (count + 1) * period / observedMillis))
        .toList();
  }
}
