package dev.turnout.rows;

import dev.turnout.messages.Side;
import java.util.function.Consumer;

/** Evidence with no keys and no rows, for reading a database without the store. */
final class EmptyRowEvidence implements RowEvidence {
  @Override
  public void mirroredKeys(Consumer<String> each) {}

  @Override
  public void pendingKeys(Consumer<String> each) {}

  @Override
  public void liveKeys(Side side, Consumer<String> each) {}

  @Override
  public void inertRows(String table, Consumer<String> each) {}
}
