package dev.turnout.comparator.judge;

import dev.turnout.comparator.report.Check;
import java.util.List;
import java.util.stream.Stream;

/**
 * The results of the checks that take too long to run at each judgement.
 *
 * @param tables the checks of rows and invariants
 * @param pairs the checks of all pairs that did not pass, when the guard has only a sample
 */
public record SlowFindings(List<Check> tables, List<Check> pairs) {
  public static SlowFindings of(List<Check> tables) {
    return new SlowFindings(tables, List.of());
  }

  public boolean aborts() {
    return Stream.concat(tables.stream(), pairs.stream()).anyMatch(Check::aborts);
  }

  /** Keeps an earlier abort on pairs, even once those pairs are older than the period read. */
  public SlowFindings after(SlowFindings earlier) {
    Stream<Check> kept = earlier.pairs.stream().filter(Check::aborts);
    return pairs.stream().anyMatch(Check::aborts)
        ? this
        : new SlowFindings(tables, Stream.concat(kept, pairs.stream()).toList());
  }
}
