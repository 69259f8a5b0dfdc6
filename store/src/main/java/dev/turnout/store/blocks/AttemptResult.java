package dev.turnout.store.blocks;

import java.util.Locale;

/** How one attempt ended. Blocks hold the ordinal, so add new ones at the end. */
public enum AttemptResult {
  SUCCESS,
  RETRY,
  FAILED;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
