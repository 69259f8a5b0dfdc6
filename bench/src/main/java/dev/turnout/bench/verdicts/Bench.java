package dev.turnout.bench.verdicts;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Table;
import dev.turnout.bench.verdicts.TrialResult.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How often the guard, the plan and the report are wrong, by seeded simulation of whole rollouts.
 * {@link FaultOracle} says when a fault has shown. Each kind is a case, and so are {@code broken}
 * and {@code healthy}. Seeds count from 0, so a run recurs at any scale that includes its seed.
 */
public final class Bench {
  private static final int SEEDS = 50;
  private static final List<String> HEADING =
      List.of(
          "Kind",
          "Runs",
          "Climbed wrongly",
          "Passed at 100",
          "Rolled back or frozen",
          "Held",
          "Finished",
          "Minutes to stop",
          "Report agrees");

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(arguments, Bench::run);
  }

  public static void run(Harness harness) {
    List<TrialResult> all = new ArrayList<>();
    List<List<String>> rows = new ArrayList<>();
    for (Kind kind : kinds()) {
      boolean byGroup = harness.wants(kind.isBroken() ? "broken" : "healthy");
      if (harness.wants(kind.name) || byGroup) {
        long started = System.nanoTime();
        List<TrialResult> endings = play(kind, harness.scaled(SEEDS));
        System.err.printf("%s: %.1f s%n", kind.name, (System.nanoTime() - started) / 1e9);
        endings.stream()
            .filter(TrialResult::isNotable)
            .forEach(ending -> System.out.println(ending.describe()));
        all.addAll(endings);
        rows.add(row(kind, endings));
      }
    }
    Table.print(HEADING, rows);
    judge(harness, all);
  }

  static List<Kind> kinds() {
    return Stream.concat(BrokenKinds.all().stream(), HealthyKinds.all().stream()).toList();
  }

  private static List<TrialResult> play(Kind kind, int seeds) {
    List<VerdictTrial> trials =
        IntStream.range(0, seeds)
            .boxed()
            .flatMap(seed -> kind.setups.stream().map(setup -> new VerdictTrial(kind, setup, seed)))
            .toList();
    return trials.parallelStream().map(TrialRunner::play).toList();
  }

  private static List<String> row(Kind kind, List<TrialResult> endings) {
    long[] minutes =
        endings.stream()
            .filter(ending -> ending.isStopped() && ending.onset().isPresent())
            .mapToLong(ending -> ending.minute() - ending.onset().getAsLong())
            .sorted()
            .toArray();
    return Stream.of(
            (kind.isBroken() ? "Broken: " : "Healthy: ") + kind.name,
            endings.size(),
            count(endings, Cause.CLIMBED),
            count(endings, Cause.PASSED),
            those(endings, TrialResult::isStopped).size(),
            count(endings, Cause.HELD),
            count(endings, Cause.FINISHED),
            minutes.length == 0 ? "-" : minutes[minutes.length / 2],
            those(endings, TrialResult::agrees).size())
        .map(String::valueOf)
        .toList();
  }

  private static void judge(Harness harness, List<TrialResult> all) {
    List<TrialResult> broken = those(all, ending -> ending.trial().kind().isBroken());
    List<TrialResult> healthy = those(all, ending -> !ending.trial().kind().isBroken());
    List<TrialResult> fivefold = those(all, ending -> ending.trial().kind().dueWithinADay);
    if (!broken.isEmpty()) {
      harness.atMost("Broken runs that climbed once it showed", count(broken, Cause.CLIMBED), 0);
      harness.atMost("Broken runs that still pass at 100", count(broken, Cause.PASSED), 0);
      harness.atMost(
          "Broken runs that ended before their fault, %",
          percent(broken, TrialResult::premature), 1);
    }
    if (!healthy.isEmpty()) {
      harness.atLeast(
          "Healthy runs that reached 100, %", percent(healthy, TrialResult::isRight), 99);
      harness.atLeast(
          "Healthy runs that pass at 100, %", percent(healthy, TrialResult::passesAtTheTop), 99);
      harness.atMost("Healthy runs rolled back", count(healthy, Cause.ROLLED_BACK), 0);
    }
    if (!fivefold.isEmpty()) {
      harness.atLeast(
          "5x at share 1 caught in a day, %", percent(fivefold, TrialResult::isRight), 99);
    }
    if (!all.isEmpty()) {
      harness.atLeast(
          "Reports that give the guard's verdict, %", percent(all, TrialResult::agrees), 99);
    }
  }

  private static List<TrialResult> those(List<TrialResult> endings, Predicate<TrialResult> test) {
    return endings.stream().filter(test).toList();
  }

  private static int count(List<TrialResult> endings, Cause cause) {
    return those(endings, ending -> ending.cause() == cause).size();
  }

  private static double percent(List<TrialResult> endings, Predicate<TrialResult> test) {
    return 100.0 * those(endings, test).size() / endings.size();
  }
}
