package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.evidence.FailureSpikes;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds failure spikes like those that legacy had repeatedly. They are excused only when legacy had
 * no traffic to show whether it would have failed too.
 */
record RecurringSpikes(Map<String, List<FailureSpikes.Spike>> byJobType, long width) {

  static RecurringSpikes in(JudgedSide judged) {
    long width = Bins.width(judged.limits.window());
    Map<String, List<FailureSpikes.Spike>> runs = new HashMap<>();
    judged.evidence.baseline().failureSpikes().entrySet().stream()
        .filter(known -> known.getValue().recur())
        .forEach(
            known ->
                runs.put(
                    known.getKey(), explained(judged, known.getKey(), known.getValue(), width)));
    return new RecurringSpikes(runs, width);
  }

  private static List<FailureSpikes.Spike> explained(
      JudgedSide judged, String type, FailureSpikes known, long width) {
    JobTypeScope scope = judged.jobType(type);
    List<FailureSpikes.Spike> alone =
        FailureSpikes.above(
                FailureRates.PLAIN.in(scope.earlier()).sum().rate(), scope.tested(), width)
            .stream()
            .filter(run -> scope.legacy().sum(run.from(), run.to()).total(BinCounter.FINISHED) == 0)
            .toList();
    long period = judged.evidence.span().to() - judged.evidence.from(judged.side);
    return known.explain(alone, period, judged.limits.ratio(), width);
  }

  private List<FailureSpikes.Spike> of(@Nullable String jobType) {
    return jobType == null
        ? byJobType.values().stream().flatMap(List::stream).toList()
        : byJobType.getOrDefault(jobType, List.of());
  }

  boolean reach(long time) {
    return of(null).stream().anyMatch(run -> run.to() > time);
  }

  /** The same scope with the spikes' bins emptied, and their neighbours, where spikes may start. */
  JobTypeScope removedFrom(JobTypeScope scope) {
    List<FailureSpikes.Spike> runs = of(scope.jobType());
    BinSequence sequence = scope.tested();
    LongPredicate covered =
        start -> runs.stream().anyMatch(run -> start >= run.from() - width && start <= run.to());
    return runs.isEmpty()
        ? scope
        : scope.withTested(
            sequence.map(i -> covered.test(sequence.start(i)) ? new Bin() : sequence.bin(i)));
  }
}
