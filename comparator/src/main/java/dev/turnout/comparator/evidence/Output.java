package dev.turnout.comparator.evidence;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * That a message had at least so many effects of one type, or rows of one table. Successful
 * messages are counted under each that holds for them.
 */
public record Output(boolean effect, String name, int atLeast) {
  private static final Pattern EVENT = Pattern.compile("(effect|row) (\\d+) (.*)", Pattern.DOTALL);

  /** Exact up to four, and then by doubling. */
  static int next(int atLeast) {
    return atLeast < 4 ? atLeast + 1 : 2 * atLeast;
  }

  /** Empty for any other of a bin's names. */
  public static Optional<Output> of(String event) {
    Matcher parts = EVENT.matcher(event);
    return parts.matches()
        ? Optional.of(
            new Output(
                parts.group(1).equals("effect"), parts.group(3), Integer.parseInt(parts.group(2))))
        : Optional.empty();
  }

  public String event() {
    return (effect ? "effect " : "row ") + atLeast + " " + name;
  }
}
