package dev.turnout.comparator.evidence;

import java.util.ArrayList;
import java.util.List;

/**
 * The times at which a job type failed far more than usual on legacy, though not wholly.
 *
 * @param worstRate in any one bin
 * @param observedMillis the time in which it had them
 */
public record BadSpells(int count, double worstRate, long longestMillis, long observedMillis) {
  public static final BadSpells NONE = new BadSpells(0, 0, 0, 0);

  private static final int FEWEST_FAILURES = 10;

  /** Consecutive bins, from the start of the first until that of the next. */
  public record Run(long from, long to, Spell worst) {
    long millis() {
      return to - from;
    }

    boolean contains(long start) {
      return start >= from && start < to;
    }
  }

  /** The runs of bins that fail far more than that. */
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

  /** Whether they recur, as with a run of renewals. */
  public boolean recur() {
    return count >= 2;
  }

  /** Those of a later period that are like them: no longer, and hardly worse or more frequent. */
  public List<Run> explain(List<Run> later, long period, double ratio, long width) {
    return later.stream()
        .filter(run -> run.millis() <= longestMillis + width)
        .filter(run -> run.worst().badRate() <= Math.min(Spell.HARDLY_WORKS, ratio * worstRate))
        .limit(1 + (long) (ratio * (count + 1) * period / observedMillis))
        .toList();
  }
}
