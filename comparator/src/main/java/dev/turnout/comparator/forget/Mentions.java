package dev.turnout.comparator.forget;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Takes words, such as a key, out of sentences. */
public final class Mentions {
  public static final String FORGOTTEN = "(forgotten)";

  /** A shorter word, such as the key 42, cannot be told from the figures in a sentence. */
  private static final int SHORTEST = 5;

  private final List<String> words;

  public Mentions(Collection<String> words) {
    this.words =
        words.stream()
            .filter(word -> word.length() >= SHORTEST)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  /** Matches the word where no letter or digit adjoins it. */
  public static Pattern of(String word) {
    return Pattern.compile("(?<![\\p{L}\\p{N}])" + Pattern.quote(word) + "(?![\\p{L}\\p{N}])");
  }

  public String eraseFrom(String text) {
    String erased = text;
    for (String word : words) {
      erased = erased.contains(word) ? of(word).matcher(erased).replaceAll(FORGOTTEN) : erased;
    }
    return erased;
  }
}
