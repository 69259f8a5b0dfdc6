package dev.turnout.rollout.state;

import java.util.List;
import java.util.stream.Stream;

/**
 * A route's next state, and the history entries that explain the change.
 *
 * @param entries in order
 */
public record StateChange(RolloutState state, List<StateChange.Entry> entries) {
  public static final String STEP = "step";
  public static final String PENDING_RAISE = "handover";
  public static final String ORDER_BREAK = "order_break";

  /** {@code startsStep} is as in {@link dev.turnout.store.tables.HistoryEntry}. */
  public record Entry(String cause, String text, boolean startsStep) {}

  public static StateChange to(RolloutState state) {
    return new StateChange(state, List.of());
  }

  StateChange then(RolloutState next) {
    return new StateChange(next, entries);
  }

  StateChange withEntry(String cause, String text) {
    return withEntry(cause, text, cause.equals(STEP));
  }

  StateChange withEntry(String cause, String text, boolean startsStep) {
    return new StateChange(
        state,
        Stream.concat(entries.stream(), Stream.of(new Entry(cause, text, startsStep))).toList());
  }

  public boolean hasCause(String cause) {
    return entries.stream().anyMatch(entry -> entry.cause().equals(cause));
  }
}
