package dev.turnout.rollout;

import java.util.List;
import java.util.stream.Stream;

/**
 * A route's next state, and the history entries that explain the change.
 *
 * @param entries in order
 */
record Move(State state, List<Move.Entry> entries) {
  static final String STEP = "step";
  static final String ORDER_BREAK = "order_break";

  /** {@code startsStep} is as in {@link dev.turnout.store.Change}. */
  record Entry(String cause, String text, boolean startsStep) {}

  static Move to(State state) {
    return new Move(state, List.of());
  }

  Move then(State next) {
    return new Move(next, entries);
  }

  Move saying(String cause, String text) {
    return saying(cause, text, cause.equals(STEP));
  }

  Move saying(String cause, String text, boolean startsStep) {
    return new Move(
        state,
        Stream.concat(entries.stream(), Stream.of(new Entry(cause, text, startsStep))).toList());
  }

  boolean says(String cause) {
    return entries.stream().anyMatch(entry -> entry.cause().equals(cause));
  }
}
