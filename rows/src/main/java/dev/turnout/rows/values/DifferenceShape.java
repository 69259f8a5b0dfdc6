package dev.turnout.rows.values;

import dev.turnout.rows.ShownValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says where and how far two values differ, without a character or a digit of either. */
public final class DifferenceShape {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  private DifferenceShape() {}

  /** Null when the masked forms say all that can be said, as for NULL or a boolean. */
  public static @Nullable String of(ShownValue legacy, ShownValue shadow) {
    String one = legacy.value();
    String other = shadow.value();
    if (one == null
        || other == null
        || !hasParts(one, legacy.masked())
        || !hasParts(other, shadow.masked())) {
      return null;
    }
    if (NUMBER.matcher(one).matches() && NUMBER.matcher(other).matches()) {
      return numbers(new BigDecimal(one), new BigDecimal(other));
    }
    try {
      return times(Duration.between(Instant.parse(one), Instant.parse(other)));
    } catch (DateTimeParseException notTimes) {
      return texts(one, other);
    }
  }

  /**
   * The shape would give away a flag, whether that is a boolean, bits, bytes, a digit or a letter.
   * That of two hashes says nothing of their values.
   */
  private static boolean hasParts(String value, String masked) {
    return !masked.equals(value)
        && value.length() != 1
        && !masked.matches("boolean|.* (bit|byte)s?")
        && !HashedValue.FORM.matcher(value).find();
  }

  private static String numbers(BigDecimal legacy, BigDecimal shadow) {
    if (legacy.compareTo(shadow) == 0) {
      return "the same number";
    }
    BigDecimal gap = shadow.subtract(legacy);
    String size =
        List.of("0.1", "1", "10").stream()
            .filter(
                percent ->
                    gap.abs()
                            .movePointRight(2)
                            .compareTo(legacy.abs().multiply(new BigDecimal(percent)))
                        < 0)
            .findFirst()
            .map(percent -> "under " + percent + "%")
            .orElse("10% or more");
    return "the shadow's is " + (gap.signum() > 0 ? "higher" : "lower") + ", by " + size;
  }

  private static String times(Duration gap) {
    if (gap.isZero()) {
      return "the same time";
    }
    long seconds = gap.abs().toSeconds();
    String size =
        seconds < 1
            ? "under a second"
            : seconds < 60
                ? "seconds"
                : seconds < 3600 ? "minutes" : seconds < 86_400 ? "hours" : "days";
    return "the shadow's is " + (gap.isNegative() ? "earlier" : "later") + ", by " + size;
  }

  private static @Nullable String texts(String legacy, String shadow) {
    int[] one = legacy.codePoints().toArray();
    int[] other = shadow.codePoints().toArray();
    int start = Arrays.mismatch(one, other);
    if (start < 0) {
      return legacy.endsWith("…")
          ? "the same for the first " + (one.length - 1) + " characters"
          : null;
    }
    String from = "from character " + (start + 1);
    if (legacy.endsWith("…") || shadow.endsWith("…")) {
      return from + "; too long to follow further";
    }
    int sameEnd = 0;
    while (start + sameEnd < Math.min(one.length, other.length)
        && one[one.length - 1 - sameEnd] == other[other.length - 1 - sameEnd]) {
      sameEnd++;
    }
    return "%s, legacy has %s and the shadow %s"
        .formatted(
            from,
            kinds(Arrays.copyOfRange(one, start, one.length - sameEnd)),
            kinds(Arrays.copyOfRange(other, start, other.length - sameEnd)));
  }

  private static String kinds(int[] part) {
    if (part.length == 0) {
      return "nothing";
    }
    List<String> kinds = Arrays.stream(part).mapToObj(DifferenceShape::kind).distinct().toList();
    return kinds.size() == 1
        ? part.length + " " + kinds.get(0) + (part.length == 1 ? "" : "s")
        : kinds.stream()
            .sorted()
            .collect(Collectors.joining("s, ", part.length + " characters (", "s)"));
  }

  private static String kind(int character) {
    if (Character.isLetter(character)) {
      return Character.isUpperCase(character) ? "capital" : "letter";
    }
    if (Character.isDigit(character)) {
      return "digit";
    }
    return Character.isWhitespace(character) || Character.isSpaceChar(character)
        ? "space"
        : "symbol";
  }
}
