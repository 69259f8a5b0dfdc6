package dev.turnout.comparator.situation;

import java.math.BigDecimal;
import java.util.List;

/** Joins and ends phrases. */
final class Sentences {
  private Sentences() {}

  /** Gives a phrase its capital and its full stop. */
  static String of(String phrase) {
    return capital(phrase.matches("(?s)|.*[.!?]") ? phrase : phrase + ".");
  }

  static String capital(String phrase) {
    return phrase.isEmpty() ? "" : Character.toUpperCase(phrase.charAt(0)) + phrase.substring(1);
  }

  static String percent(BigDecimal share) {
    return share.stripTrailingZeros().toPlainString() + "%";
  }

  /** Such as "a, b and c". */
  static String listing(List<String> phrases) {
    int last = phrases.size() - 1;
    return last < 1
        ? String.join("", phrases)
        : String.join(", ", phrases.subList(0, last)) + " and " + phrases.get(last);
  }
}
