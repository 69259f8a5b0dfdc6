package dev.turnout.bench.guard;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;

/** What the guard costs. The benchmark {@code verdicts} measures how often it is wrong. */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(arguments, Bench::run);
  }

  public static void run(Harness harness) throws Exception {
    if (harness.wants("cost")) {
      int rate = Math.max(100, harness.scaled(1000));
      String name = rate + " messages/s for 4 hours";
      Medians medians =
          harness.measure("A judgement every 10 s", new Contender(name, () -> Cost.of(rate, 4)));
      harness.atMost(
          "Guard: cost in hour 4 against hour 1",
          medians.of(name, Cost.LATE) / medians.of(name, Cost.EARLY),
          1.5);
    }
  }
}
