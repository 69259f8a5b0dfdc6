package dev.turnout.comparator.evidence.bins;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The condition that a message had at least so many effects of one type, or rows of one table. A
 * bin counts each finished message under every such threshold that it reaches.
 *
 * @param failed whether the message failed; its rows are not counted then
 */
public record OutputThreshold(boolean effect, boolean failed, String name, int atLeast) {
  private static final Pattern EVENT =
      Pattern.compile("(effect|effect despite failure|row) (\\d+) (.*)", Pattern.DOTALL);

  /** The thresholds are 1, 2, 3 and 4, and double from there. */
  public static int next(int atLeast) {
    return atLeast < 4 ? atLeast + 1 : 2 * atLeast;
  }

  /** Parses a counter's name. Empty if the counter is of another kind. */
  public static Optional<OutputThreshold> of(String event) {
    Matcher parts = EVENT.matcher(event);
    return parts.matches()
        ? Optional.of(
            new OutputThreshold(
                !parts.group(1).equals("row"),
                parts.group(1).endsWith("failure"),
                parts.group(3),
                Integer.parseInt(parts.group(2))))
        : Optional.empty();
  }

  public static boolean isEffect(String event) {
    return event.startsWith("effect ");
  }

  public String event() {
    return (failed ? "effect despite failure " : effect ? "effect " : "row ")
        + atLeast
        + " "
        + name;
  }
}
