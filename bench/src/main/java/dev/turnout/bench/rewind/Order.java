package dev.turnout.bench.rewind;

import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** The billing job's message. Its number decides what the payment service does with it. */
record Order(int orderId, int customerId, List<Line> lines) {
  static final int FIRST = 100_000;
  static final int CUSTOMERS = 2000;
  static final int PRODUCTS = 20;

  /** With hot customers, these few place a third of the orders. */
  private static final int HOT = 10;

  record Line(int stockId, int qty) {}

  /** The lines are sorted, so that jobs lock stock in one order. */
  static Order numbered(int number, boolean hot) {
    Random random = new Random(new SplittableRandom(number).nextLong());
    int customer = 1 + random.nextInt(hot && random.nextInt(3) == 0 ? HOT : CUSTOMERS);
    List<Line> lines =
        random
            .ints(1, PRODUCTS + 1)
            .distinct()
            .limit(2)
            .sorted()
            .mapToObj(stock -> new Line(stock, 1 + (number + stock) % 3))
            .toList();
    return new Order(FIRST + number, customer, lines);
  }

  static boolean isDeclined(int orderId) {
    return orderId % 100 == 50;
  }

  static boolean meetsAnOutage(int orderId) {
    return orderId % 25 == 10;
  }
}
