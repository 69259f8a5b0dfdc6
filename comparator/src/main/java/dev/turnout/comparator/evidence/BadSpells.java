package dev.turnout.comparator.evidence;

import java.util.ArrayList;
import java.util.List;

/**
 * The times at which a job type failed far more than usual on legacy, though not wholly.
 *
 * @param worstRate in any one bin
 */
public record BadSpells(int count, double worstRate, long longestMillis) {
  public static final BadSpells NONE = new BadSpells(0, 0, 0);

  private static final int FEWEST_FAILURES = 10;

  /** Consecutive bins, from the start of the first until that of the next. */
  public record Run(long from, long to, Spell worst) {
    public boolean contains(long start) {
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

  BadSpells and(List<Run> runs) {
    BadSpells all = this;
    for (Run run : runs) {
      if (run.worst().badRate() < Spell.HARDLY_WORKS) {
        all =
            new BadSpells(
                all.count + 1,
                Math.max(all.worstRate, run.worst().badRate()),
                Math.max(all.longestMillis, run.to() - run.from()));
      }
    }
    return all;
  }

  /** Whether they recur, as with a run of renewals, and this one is no longer and hardly worse. */
  public boolean explain(Run run, double ratio, long width) {
    return count >= 2
        && run.to() - run.from() <= longestMillis + width
        && run.worst().badRate() <= Math.min(Spell.HARDLY_WORKS, ratio * worstRate);
  }
}
