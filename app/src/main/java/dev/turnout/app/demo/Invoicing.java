package dev.turnout.app.demo;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;

/** The versions of the job's code that the demo deploys. */
enum Invoicing {
  /** Rounds half a cent up, as PHP's round() does. */
  CORRECT(RoundingMode.HALF_UP),
  /** The planted bug: rounds half a cent to the even one, as Java's DecimalFormat does. */
  BANKERS_ROUNDING(RoundingMode.HALF_EVEN),
  /** Correct, but its payment gateway is slow, and times out for every other order. */
  FAILING_GATEWAY(RoundingMode.HALF_UP);

  private static final BigDecimal TAX_RATE = new BigDecimal("0.10");

  private static final Duration GATEWAY = Duration.ofMillis(100);

  private final RoundingMode rounding;

  Invoicing(RoundingMode rounding) {
    this.rounding = rounding;
  }

  static final class GatewayTimeout extends Exception {}

  void connect(DemoOrder order) throws GatewayTimeout, InterruptedException {
    if (this == FAILING_GATEWAY) {
      Thread.sleep(GATEWAY.toMillis());
      if (order.number() % 2 == 0) {
        throw new GatewayTimeout();
      }
    }
  }

  BigDecimal tax(DemoOrder order) {
    return order.net().multiply(TAX_RATE).setScale(2, rounding);
  }
}
