package dev.turnout.rows;

import java.util.Locale;

/** Why a row that differs or stands alone does not count as a difference. */
public enum NotCompared {
  OLDER("that legacy wrote before the compared messages"),
  NOT_MIRRORED("whose key had an earlier message that the shadow did not carry out"),
  UNKNOWN_AGE("that only legacy has, and may have written before the compared messages"),
  UNKNOWN_HISTORY("whose key may have missed a copy that the ledger can no longer name");

  private final String words;

  NotCompared(String words) {
    this.words = words;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Follows a count of rows. */
  public String words() {
    return words;
  }
}
