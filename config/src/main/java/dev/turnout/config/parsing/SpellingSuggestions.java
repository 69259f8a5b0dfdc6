package dev.turnout.config.parsing;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds the name that the user probably meant. */
public final class SpellingSuggestions {
  private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance();
  private static final int LONGEST_NAME = 64;

  private SpellingSuggestions() {}

  public static Optional<String> nearest(String typed, Collection<String> names) {
    return names.stream().min(Comparator.comparingInt(name -> cost(typed, name)));
  }

  static boolean isTypo(String one, String other) {
    return distance(one, other) <= (Math.min(one.length(), other.length()) <= 4 ? 1 : 2);
  }

  /** Scaled by length, since a plain edit distance would favour short names. */
  private static int cost(String typed, String name) {
    int longer = Math.max(typed.length(), name.length());
    int edits = 100 * distance(typed, name) / longer;
    return typed.contains(name) || name.contains(typed) ? edits / 2 : edits;
  }

  private static int distance(String typed, String name) {
    String start = typed.substring(0, Math.min(typed.length(), LONGEST_NAME));
    return DISTANCE.apply(start.toLowerCase(Locale.ROOT), name);
  }
}
