package dev.turnout.rows;

import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.selection.RowSourcePair;

/** Checks that a comparison's tables and queries open and have its key columns, reading no row. */
public final class RowsPreflight {
  private RowsPreflight() {}

  /** Throws {@link RowsException} where a comparison would. */
  public static void run(RowsConfig config, Side side) {
    try (RowSourcePair sides = new RowSourcePair(config, Side.LEGACY, side, (table, each) -> {})) {
      sides.layout();
    }
  }
}
