package dev.turnout.bench.paths;

import dev.turnout.bench.Orders;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Traffic to route, and the time that a router's counter takes to count it. */
final class Counters {
  static final String ROUTED = "turnout_routed_total";

  private Counters() {}

  static List<TestMessage> skewed(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(number -> new TestMessage(number, Integer.toString(Orders.skewedKey(number))))
        .toList();
  }

  /** A second's worth, from what a user does until the counter reaches the total. */
  static double rate(Runnable action, int total, DoubleSupplier counter) {
    long began = System.nanoTime();
    action.run();
    Waits.forThat("the count reaches " + total).until(() -> counter.getAsDouble() >= total);
    return total * 1e9 / (System.nanoTime() - began);
  }
}
