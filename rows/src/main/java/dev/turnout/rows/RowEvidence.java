package dev.turnout.rows;

import dev.turnout.messages.Side;
import java.util.function.Consumer;

/**
 * What the store knows about a route's keys in the period. Each method streams, may repeat a key,
 * and is called on the comparing thread. What it throws passes through.
 */
public interface RowEvidence {
  /**
   * Keys whose messages were all mirrored, and have all finished on the reference side and the
   * shadow.
   */
  void mirroredKeys(Consumer<String> each);

  /**
   * Keys with a message that either side had not finished when the comparison began, or that was
   * routed since. Asked after the rows are read; such a key's differences are not counted.
   */
  void pendingKeys(Consumer<String> each);

  /** Keys whose messages all went to that live side, and have finished there. */
  void liveKeys(Side side, Consumer<String> each);

  /**
   * Where messages hold the route's key, such as {@code order.id}; empty if unknown. It helps to
   * tell whether {@code route_key} names the right column.
   */
  default String keyName() {
    return "";
  }

  /** The rows that the shadow reported for a table, each a JSON object of column to value. */
  void inertRows(String table, Consumer<String> each);
}
