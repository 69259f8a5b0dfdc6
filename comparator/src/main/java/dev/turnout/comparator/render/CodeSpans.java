package dev.turnout.comparator.render;

import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Renders a sentence whose commands and settings are in backticks. */
public final class CodeSpans {
  private CodeSpans() {}

  /** With an odd number of backticks, one is a user's, and the whole sentence is plain. */
  public static String render(
      String text, UnaryOperator<String> plain, UnaryOperator<String> code) {
    String[] parts = text.split("`", -1);
    // Touching backticks would make a longer fence, which Markdown pairs differently.
    return parts.length % 2 == 0 || text.contains("``")
        ? plain.apply(text)
        : IntStream.range(0, parts.length)
            .mapToObj(i -> (i % 2 == 0 ? plain : code).apply(parts[i]))
            .collect(Collectors.joining());
  }
}
