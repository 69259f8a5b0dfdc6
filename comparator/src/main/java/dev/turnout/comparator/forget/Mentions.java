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

  /** Scripts without case, such as Chinese or Thai, often put no space beside a word. */
  private static final String LETTER = "[\\p{Lu}\\p{Ll}]";

  private final List<String> words;

  public Mentions(Collection<String> words) {
    this.words =
        words.stream()
            .filter(word -> word.length() >= SHORTEST)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  /**
   * Matches the word unless it is part of a longer one: 12345 is in "order-12345", but not in
   * "12345.50" or "12345-6", and ann@example.com is not in "jo.ann@example.com".
   */
  public static Pattern of(String word) {
    return Pattern.compile(
        "(?<!%1$s|\\p{N}|%2$s[._+-])%3$s(?!%1$s|\\p{N}|[._+-]%4$s)"
            .formatted(
                LETTER,
                kindOf(word.codePointAt(0)),
                Pattern.quote(word),
                kindOf(word.codePointBefore(word.length()))));
  }

  private static String kindOf(int character) {
    return Character.isDigit(character) ? "\\p{N}" : LETTER;
  }

  public boolean isWhole(String text) {
    return words.contains(text);
  }

  public String eraseFrom(String text) {
    String erased = text;
    for (String word : words) {
      erased = erased.contains(word) ? of(word).matcher(erased).replaceAll(FORGOTTEN) : erased;
    }
    return erased;
  }
}
