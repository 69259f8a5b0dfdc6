package dev.turnout.rows;

import java.util.List;

/**
 * The messages in which one side had more effects of a type than the other.
 *
 * @param legacy how many of them legacy had in all those messages, and {@code shadow} likewise
 * @param alike whether each of the messages had the same two numbers
 */
public record UnevenEffect(
    String type,
    long messages,
    long legacy,
    long shadow,
    boolean alike,
    List<RowResult.Example> examples) {

  /** Such as "twice by the shadow and once by legacy". */
  public String words() {
    return alike
        ? counts(legacy / messages, shadow / messages)
        : "%s often by the shadow than by legacy (%d against %d in all)"
            .formatted(shadow > legacy ? "more" : "less", shadow, legacy);
  }

  public static String counts(long legacy, long shadow) {
    return times(shadow) + " by the shadow and " + times(legacy) + " by legacy";
  }

  public static String times(long count) {
    return count < 3 ? List.of("never", "once", "twice").get((int) count) : count + " times";
  }
}
