package dev.turnout.config;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A percentage from 0 to 100 in steps of 0.01, held as a count of the 10,000 buckets. */
public record Percent(int buckets) implements Comparable<Percent> {
  public static final int BUCKETS = 10_000;
  public static final Percent NONE = new Percent(0);
  public static final Percent ALL = new Percent(BUCKETS);

  private static final Pattern FORM =
      Pattern.compile("(\\d{1,9}(?:\\.\\d{0,20})?|\\.\\d{1,20})\\h*%?");

  public Percent {
    if (buckets < 0 || buckets > BUCKETS) {
      throw new IllegalArgumentException("is out of range; use 0 to 100");
    }
  }

  /** Reads {@code 10}, {@code 0.25} or {@code 10%}; otherwise throws with the fix. */
  public static Percent parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new IllegalArgumentException("is not a percentage; use 0 to 100, like 10 or 0.5");
    }
    BigDecimal buckets = new BigDecimal(form.group(1)).movePointRight(2);
    if (buckets.stripTrailingZeros().scale() > 0) {
      throw new IllegalArgumentException("is too fine; use steps of 0.01");
    }
    return new Percent(buckets.min(BigDecimal.valueOf(BUCKETS + 1)).intValueExact());
  }

  public static Percent of(BigDecimal value) {
    return new Percent(value.movePointRight(2).intValueExact());
  }

  public boolean isNone() {
    return buckets == 0;
  }

  public boolean isAbove(Percent other) {
    return buckets > other.buckets;
  }

  public Percent min(Percent other) {
    return compareTo(other) <= 0 ? this : other;
  }

  /** The number as a user writes it, such as 10 or 0.25. */
  public BigDecimal value() {
    return new BigDecimal(BigDecimal.valueOf(buckets, 2).stripTrailingZeros().toPlainString());
  }

  @Override
  public int compareTo(Percent other) {
    return Integer.compare(buckets, other.buckets);
  }

  @Override
  public String toString() {
    return value().toPlainString();
  }
}
