package dev.turnout.rows;

import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;

/** Checks that a comparison's tables and queries open and have its key columns, reading no row. */
public final class RowsTrial {

  private RowsTrial() {}

  /** Throws {@link RowsException} where a comparison would. */
  public static void run(RowsConfig config, Side side) {
    try (Sides sides = new Sides(config, side, new NoKeys())) {
      sides.layout();
    }
  }
}
