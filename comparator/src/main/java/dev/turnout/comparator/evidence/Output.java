package dev.turnout.comparator.evidence;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * That a message had at least so many effects of one type, or rows of one table. Finished messages
 * are counted under each that holds for them.
 *
 * @param failed whether the message failed; its rows are not counted then
 */
public record Output(boolean effect, boolean failed, String name, int atLeast) {
  private static final Pattern EVENT =
      Pattern.compile("(effect|effect despite failure|row) (\\d+) (.*)", Pattern.DOTALL);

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
                !parts.group(1).equals("row"),
                parts.group(1).endsWith("failure"),
                parts.group(3),
                Integer.parseInt(parts.group(2))))
        : Optional.empty();
  }

  static boolean isEffect(String event) {
    return event.startsWith("effect ");
  }

  public String event() {
    return (failed ? "effect despite failure " : effect ? "effect " : "row ")
        + atLeast
        + " "
        + name;
  }
}
