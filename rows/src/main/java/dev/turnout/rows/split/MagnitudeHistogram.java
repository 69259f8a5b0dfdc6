package dev.turnout.rows.split;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A weighted histogram of numbers, in logarithmic steps of 1%. */
final class MagnitudeHistogram {
  private static final double STEP = Math.log(1.01);

  private final Map<Integer, Double> weights = new HashMap<>();

  /** The number's step. All numbers near zero share one, and so do all beyond 10^30. */
  static int of(double number) {
    double steps = Math.log(Math.min(Math.abs(number), 1e30) / 1e-9) / STEP;
    return (int) Math.copySign(Math.max(0, steps), number);
  }

  void add(int size, double weight) {
    weights.merge(size, weight, Double::sum);
  }

  boolean isEmpty() {
    return weights.isEmpty();
  }

  /** The largest lead of this cumulative distribution over the other, allowing one step's error. */
  double lead(double total, MagnitudeHistogram other, double otherTotal) {
    NavigableMap<Integer, Double> steps = new TreeMap<>();
    weights.forEach((size, weight) -> steps.put(size, weight / total));
    other.weights.forEach(
        (size, weight) -> steps.merge(size - 1, -weight / otherTotal, Double::sum));
    double gap = 0;
    double widest = 0;
    for (double step : steps.values()) {
      gap += step;
      widest = Math.max(widest, gap);
    }
    return widest;
  }
}
