package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.BadSpells;
import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Track;
import java.util.ArrayList;
import java.util.List;

/**
 * Bad spells like those that legacy kept having, at times when it has no traffic to show whether it
 * would have had these too.
 */
record KnownSpells(List<BadSpells.Run> runs, long width) {

  static KnownSpells in(Trial trial) {
    long width = Bins.width(trial.limits.window());
    List<BadSpells.Run> runs = new ArrayList<>();
    trial
        .evidence
        .baseline()
        .badSpells()
        .forEach((type, known) -> runs.addAll(explained(trial, type, known, width)));
    return new KnownSpells(runs, width);
  }

  private static List<BadSpells.Run> explained(
      Trial trial, String type, BadSpells known, long width) {
    if (known.count() == 0) {
      return List.of();
    }
    Scope scope = trial.jobType(type);
    return BadSpells.above(Failures.PLAIN.in(scope.earlier()).sum().rate(), scope.tested(), width)
        .stream()
        .filter(run -> known.explain(run, trial.limits.ratio(), width))
        .filter(
            run ->
                scope.legacy().sum(run.from(), run.to()).total(Event.FINISHED) < Trial.ENOUGH / 3.0)
        .toList();
  }

  boolean reach(long time) {
    return runs.stream().anyMatch(run -> run.to() > time);
  }

  /** The same track without their messages. Each begins and ends in the neighbouring bins. */
  Track takenFrom(Track track) {
    return runs.isEmpty()
        ? track
        : track.map(i -> covers(track.start(i)) ? new Bin() : track.bin(i));
  }

  private boolean covers(long start) {
    return runs.stream().anyMatch(run -> start >= run.from() - width && start <= run.to());
  }
}
