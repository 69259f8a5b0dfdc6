package dev.turnout.rows;

import java.util.Locale;

/** The likely reason why two values differ. */
public enum DifferenceCause {
  ROUNDING("rounding"),
  SCALE("a power of ten, as with cents against whole units"),
  NUMBER_FORMAT("one number written in two ways"),
  TIME_OFFSET("a constant time offset"),
  TIME_PRECISION("fractions of a second dropped"),
  TIME("different times"),
  NULL_AGAINST_EMPTY("null against empty"),
  NULL_AGAINST_VALUE("null against a value"),
  CASE_OR_WHITESPACE("case or whitespace"),
  TRUNCATION("truncation"),
  MISSING_COLUMN("present on one side only"),
  REUSED_KEY("one idempotency key on effects that differ"),
  MOVEMENT("moved by another amount"),
  ONE_SIDED("done on one side only"),
  VALUE("different values");

  private final String words;

  DifferenceCause(String words) {
    this.words = words;
  }

  /** The name in JSON. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String words() {
    return words;
  }
}
