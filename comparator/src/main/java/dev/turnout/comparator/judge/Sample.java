package dev.turnout.comparator.judge;

import dev.turnout.comparator.report.Words;
import java.math.BigDecimal;

/** A count of bad items out of a total. Sampling and weighting can make both fractional. */
public record Sample(double bad, double total) {
  static final Sample NONE = new Sample(0, 0);

  public double rate() {
    return total <= 0 ? 0 : Math.min(1, bad / total);
  }

  Sample plus(Sample other) {
    return new Sample(bad + other.bad, total + other.total);
  }

  Sample minus(Sample other) {
    return new Sample(bad - other.bad, total - other.total);
  }

  /** The same rate on less evidence, for items that come in clusters of that size. */
  Sample dividedBy(double cluster) {
    return new Sample(bad / cluster, total / cluster);
  }

  /** Compares exactly, so that 2 of 100 is not above 2%. */
  boolean above(BigDecimal limit) {
    return bad > 0
        && BigDecimal.valueOf(Math.round(bad))
                .compareTo(limit.multiply(BigDecimal.valueOf(Math.round(total))))
            > 0;
  }

  /** The log-likelihood ratio of these counts against a true rate of {@code rate}. */
  public double surpriseAt(double rate) {
    return term(bad, rate * total) + term(total - bad, (1 - rate) * total);
  }

  /** The log-likelihood ratio against both having one true rate; zero unless this one is higher. */
  double surpriseOver(Sample other) {
    if (other.total <= 0 || rate() <= other.rate()) {
      return 0;
    }
    double pooled = plus(other).rate();
    return surpriseAt(pooled) + other.surpriseAt(pooled);
  }

  private static double term(double observed, double expected) {
    return observed <= 1e-9 ? 0 : observed * Math.log(observed / Math.max(1e-12, expected));
  }

  /** Such as {@code 3 of 200 messages}. */
  String of(String noun) {
    return Words.number(Math.round(bad)) + " of " + Words.count(Math.round(total), noun);
  }
}
