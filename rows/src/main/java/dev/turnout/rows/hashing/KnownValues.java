package dev.turnout.rows.hashing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.rows.values.HashMatcher;
import dev.turnout.rows.values.HashedValue;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;

/** Values that are known to be personal, and the search for them in other texts. */
final class KnownValues {
  // Shorter ones, such as a country's code or an amount, turn up by chance.
  private static final int LEAST_CHARS = 4;
  private static final int LEAST_DIGITS = 7;

  /** Only the lengths are tried, since thousands of values can share a start such as "user". */
  private final Map<Integer, NavigableSet<Integer>> lengthsByStart = new HashMap<>();

  private final NavigableSet<String> values = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  void add(String value) {
    String text = value.strip();
    boolean numeric = text.chars().allMatch(c -> c <= '9');
    if (text.length() >= (numeric ? LEAST_DIGITS : LEAST_CHARS)) {
      index(text);
      index(URLEncoder.encode(text, UTF_8));
    }
  }

  private void index(String text) {
    if (values.add(text)) {
      lengthsByStart.computeIfAbsent(start(text, 0), added -> new TreeSet<>()).add(text.length());
    }
  }

  private static int start(String text, int at) {
    int hash = 0;
    for (int i = at; i < at + LEAST_CHARS; i++) {
      hash = 31 * hash + Character.toLowerCase(text.charAt(i));
    }
    return hash;
  }

  /** Replaces each of the values that the text has as whole words, in any case. */
  String replaceIn(String text, UnaryOperator<String> hash) {
    StringBuilder replaced = new StringBuilder();
    int copied = 0;
    int at = 0;
    while (!values.isEmpty() && at + LEAST_CHARS <= text.length()) {
      int end = endOfHash(text, at);
      if (end == at) {
        end = endOfValue(text, at);
        if (end > at) {
          replaced.append(text, copied, at).append(hash.apply(text.substring(at, end)));
          copied = end;
        }
      }
      at = Math.max(end, at + 1);
    }
    return copied == 0 ? text : replaced.append(text, copied, text.length()).toString();
  }

  private static int endOfHash(String text, int at) {
    if (!text.startsWith(HashedValue.START, at)) {
      return at;
    }
    Matcher hash = HashedValue.FORM.matcher(text).region(at, text.length());
    return hash.lookingAt() ? hash.end() : at;
  }

  private int endOfValue(String text, int at) {
    NavigableSet<Integer> lengths =
        HashMatcher.isBoundary(text, at) ? lengthsByStart.get(start(text, at)) : null;
    if (lengths != null) {
      for (int length : lengths.headSet(text.length() - at, true).descendingSet()) {
        if (HashMatcher.isBoundary(text, at + length)
            && values.contains(text.substring(at, at + length))) {
          return at + length;
        }
      }
    }
    return at;
  }
}
