package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.BadSpells;
import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Track;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds failure spikes like those that legacy had repeatedly. They are excused only when legacy had
 * no traffic to show whether it would have failed too.
 */
record KnownSpells(Map<String, List<BadSpells.Run>> byJobType, long width) {

  static KnownSpells in(Trial trial) {
    long width = Bins.width(trial.limits.window());
    Map<String, List<BadSpells.Run>> runs = new HashMap<>();
    trial.evidence.baseline().badSpells().entrySet().stream()
        .filter(known -> known.getValue().recur())
        .forEach(
            known ->
                runs.put(
                    known.getKey(), explained(trial, known.getKey(), known.getValue(), width)));
    return new KnownSpells(runs, width);
  }

  private static List<BadSpells.Run> explained(
      Trial trial, String type, BadSpells known, long width) {
    Scope scope = trial.jobType(type);
    List<BadSpells.Run> alone =
        BadSpells.above(Failures.PLAIN.in(scope.earlier()).sum().rate(), scope.tested(), width)
            .stream()
            .filter(run -> scope.legacy().sum(run.from(), run.to()).total(Event.FINISHED) == 0)
            .toList();
    long period = trial.evidence.span().to() - trial.evidence.from(trial.side);
    return known.explain(alone, period, trial.limits.ratio(), width);
  }

  private List<BadSpells.Run> of(@Nullable String jobType) {
    return jobType == null
        ? byJobType.values().stream().flatMap(List::stream).toList()
        : byJobType.getOrDefault(jobType, List.of());
  }

  boolean reach(long time) {
    return of(null).stream().anyMatch(run -> run.to() > time);
  }

  /** The same scope with the spikes' bins emptied, and their neighbours, where spikes may start. */
  Scope takenFrom(Scope scope) {
    List<BadSpells.Run> runs = of(scope.jobType());
    Track track = scope.tested();
    LongPredicate covered =
        start -> runs.stream().anyMatch(run -> start >= run.from() - width && start <= run.to());
    return runs.isEmpty()
        ? scope
        : scope.withTested(track.map(i -> covered.test(track.start(i)) ? new Bin() : track.bin(i)));
  }
}
