package dev.turnout.comparator.judge;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import java.util.List;
import java.util.stream.Stream;

/**
 * Checks that take too long to make at each judgement.
 *
 * @param tables of rows and invariants
 * @param pairs the objections to all pairs, where the judge's own evidence is a sample
 */
public record SlowFindings(List<Check> tables, List<Check> pairs) {
  public static SlowFindings of(List<Check> tables) {
    return new SlowFindings(tables, List.of());
  }

  public boolean aborts() {
    return Stream.concat(tables.stream(), pairs.stream()).anyMatch(SlowFindings::isAbort);
  }

  /** A pair that differed still does, after it has left the time that is read. */
  public SlowFindings after(SlowFindings earlier) {
    Stream<Check> kept = earlier.pairs.stream().filter(SlowFindings::isAbort);
    return pairs.stream().anyMatch(SlowFindings::isAbort)
        ? this
        : new SlowFindings(tables, Stream.concat(kept, pairs.stream()).toList());
  }

  private static boolean isAbort(Check check) {
    return check.status() == Verdict.ABORT;
  }
}
