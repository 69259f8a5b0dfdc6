package dev.turnout.rows.hashing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.rows.values.HashMatcher;
import dev.turnout.rows.values.HashedValue;
import java.net.URLEncoder;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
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

  /**
   * Replaces each of the values that the text has as whole words, in any case. A later layer only
   * fills the gaps that the earlier ones leave. So a side that knows more cuts the text in the same
   * places, and its further hashes face plain text: two hashes that overlap could not be compared.
   */
  static String replaceIn(String text, List<KnownValues> layers, UnaryOperator<String> hash) {
    BitSet covered = new BitSet();
    BitSet cuts = new BitSet();
    layers.forEach(layer -> layer.cover(text, covered, cuts));
    if (covered.isEmpty()) {
      return text;
    }
    cuts.set(text.length());
    StringBuilder replaced = new StringBuilder();
    for (int from = 0; from < text.length(); from = cuts.nextSetBit(from + 1)) {
      String part = text.substring(from, cuts.nextSetBit(from + 1));
      replaced.append(covered.get(from) ? hash.apply(part) : part);
    }
    return replaced.toString();
  }

  private void cover(String text, BitSet covered, BitSet cuts) {
    int at = 0;
    while (!values.isEmpty() && at + LEAST_CHARS <= text.length()) {
      int end = endOfHash(text, at);
      if (end == at) {
        end = endOfValue(text, at);
        if (end > at) {
          cuts.set(at, cuts.get(at) || !covered.get(at));
          cuts.set(end, cuts.get(end) || !covered.get(end));
          covered.set(at, end);
        }
      }
      at = Math.max(end, at + 1);
    }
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
