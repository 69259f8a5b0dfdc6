package dev.turnout.bench.verdicts;

import org.jspecify.annotations.Nullable;

/** The simulated shop's job types. */
enum JobType {
  PAYMENT("order.paid", 0.70, 80, "charge"),
  SHIPMENT("order.shipped", 0.245, 30, "email"),
  REPORT("report.build", 0.05, 1500, null),
  REFUND("refund.issue", 0.005, 120, "refund");

  private static final JobType[] ALL = values();

  final String label;
  final double usualMillis;
  final @Nullable String effect;
  private final double part;

  JobType(String label, double part, double usualMillis, @Nullable String effect) {
    this.label = label;
    this.part = part;
    this.usualMillis = usualMillis;
    this.effect = effect;
  }

  /** Each type has its part of the numbers from 0 to 1. */
  static JobType at(double draw) {
    double sum = 0;
    for (JobType type : ALL) {
      sum += type.part;
      if (draw < sum) {
        return type;
      }
    }
    return PAYMENT;
  }
}
