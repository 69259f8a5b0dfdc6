package dev.turnout.comparator.situation;

import java.util.List;

/** Joins and ends phrases. */
final class Sentences {
  private Sentences() {}

  /** Gives a phrase its capital and its full stop. */
  static String of(String phrase) {
    if (phrase.isEmpty()) {
      return phrase;
    }
    String capital = Character.toUpperCase(phrase.charAt(0)) + phrase.substring(1);
    return ".!?".indexOf(phrase.charAt(phrase.length() - 1)) < 0 ? capital + "." : capital;
  }

  /** Such as "a, b and c". */
  static String listing(List<String> phrases) {
    int last = phrases.size() - 1;
    return last < 1
        ? String.join("", phrases)
        : String.join(", ", phrases.subList(0, last)) + " and " + phrases.get(last);
  }
}
