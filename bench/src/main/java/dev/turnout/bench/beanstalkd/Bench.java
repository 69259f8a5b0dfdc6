package dev.turnout.bench.beanstalkd;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;

/** Turnout beside a PHP forwarder that moves one job at a time. */
public final class Bench {
  private static final String TURNOUT = "Turnout";
  private static final String FORWARDER = "PHP forwarder";

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          if (harness.wants("memory")) {
            requireTwice(harness, "in memory");
          }
          if (harness.wants("log")) {
            requireTwice(harness, "with its log", "-b", ".");
          }
          // No target: the server syncs each put and each delete by itself, whoever sends them.
          if (harness.wants("fsync")) {
            compare(harness, "with -f0", harness.scaled(5000), "-b", ".", "-f0");
          }
        });
  }

  private static void requireTwice(Harness harness, String kind, String... flags) throws Exception {
    Medians medians = compare(harness, kind, harness.scaled(300_000), flags);
    harness.atLeast(
        "Turnout / the forwarder, " + kind,
        medians.ratio(TURNOUT, FORWARDER, TrialFigures.WARM_RATE),
        2);
  }

  private static Medians compare(Harness harness, String kind, int count, String... flags)
      throws Exception {
    return harness.measure(
        "Beanstalkd %s, %,d jobs of 1 KiB".formatted(kind, count),
        new Harness.Contender(FORWARDER, () -> BeanstalkdTrial.run(count, false, flags)),
        new Harness.Contender(TURNOUT, () -> BeanstalkdTrial.run(count, true, flags)));
  }
}
