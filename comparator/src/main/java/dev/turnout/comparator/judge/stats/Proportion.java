package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.report.ReportText;
import java.math.BigDecimal;

/** A count of bad items out of a total. Sampling and weighting can make both fractional. */
public record Proportion(double bad, double total) {
  public static final Proportion NONE = new Proportion(0, 0);

  public static Proportion in(Bin bin, BinCounter bad, BinCounter total) {
    return new Proportion(bin.total(bad), bin.total(total));
  }

  public double rate() {
    return total <= 0 ? 0 : Math.min(1, bad / total);
  }

  public Proportion plus(Proportion other) {
    return new Proportion(bad + other.bad, total + other.total);
  }

  public Proportion minus(Proportion other) {
    return new Proportion(bad - other.bad, total - other.total);
  }

  /** The same rate on less evidence, for items that come in clusters of that size. */
  Proportion dividedBy(double cluster) {
    return new Proportion(bad / cluster, total / cluster);
  }

  /** Compares exactly, so that 2 of 100 is not above 2%. */
  public boolean above(BigDecimal limit) {
    return bad > 0
        && BigDecimal.valueOf(Math.round(bad))
                .compareTo(limit.multiply(BigDecimal.valueOf(Math.round(total))))
            > 0;
  }

  /** The log-likelihood ratio of these counts against a true rate of {@code rate}. */
  public double significanceAt(double rate) {
    return term(bad, rate * total) + term(total - bad, (1 - rate) * total);
  }

  /** The log-likelihood ratio against both having one true rate; zero unless this one is higher. */
  public double significanceOver(Proportion other) {
    if (other.total <= 0 || rate() <= other.rate()) {
      return 0;
    }
    double pooled = plus(other).rate();
    return significanceAt(pooled) + other.significanceAt(pooled);
  }

  private static double term(double observed, double expected) {
    return observed <= 1e-9 ? 0 : observed * Math.log(observed / Math.max(1e-12, expected));
  }

  /** Such as {@code 3 of 200 messages}. */
  public String of(String noun) {
    return ReportText.number(Math.round(bad)) + " of " + ReportText.count(Math.round(total), noun);
  }
}
