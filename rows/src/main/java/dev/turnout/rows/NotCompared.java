package dev.turnout.rows;

import java.util.Locale;

/** Why a row that differs or has no partner does not count as a difference. */
public enum NotCompared {
  OLDER("that legacy wrote before the compared messages"),
  NOT_MIRRORED("whose key had an earlier message that the shadow did not carry out"),
  EARLIER_VERSION("whose key another version of the shadow worked on"),
  UNKNOWN_AGE("that may have been written before the compared messages"),
  UNKNOWN_HISTORY("whose key may have missed a copy that the ledger could not name");

  private final String words;

  NotCompared(String words) {
    this.words = words;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** A phrase to put after a count of rows. */
  public String words() {
    return words;
  }
}
