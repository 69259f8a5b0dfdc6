package dev.turnout.rows.sources;

/** How a column's values are written in a {@link PackedRow} row. */
public enum Encoding {
  /** The side has no such column, so every value is NULL. */
  ABSENT,
  TEXT,
  BINARY,
  DECIMAL_TEXT,
  /** A 32-bit float, written with a double's digits. */
  FLOAT_TEXT,
  DATE_TEXT,
  /** An interval, or a time of day. */
  SPAN_TEXT,
  /** Binary digits, as many as the column is wide. */
  BIT_TEXT,
  VARBIT_TEXT,
  LOCAL_TIME_TEXT,
  UTC_TIME_TEXT,
  JSON_TEXT,
  UUID_TEXT,
  /** An SQL array as JSON. So are the next three, whose texts have a type of their own. */
  ARRAY,
  TIME_ARRAY,
  SPAN_ARRAY,
  BIT_ARRAY,
  PG_INT8,
  PG_NUMERIC,
  PG_BOOL,
  PG_TIMESTAMP,
  PG_TIMESTAMPTZ,
  /** SQLite's types belong to values: a byte that names the encoding, then the value. */
  TAGGED,
  /** A JSON value that a consumer reported. */
  REPORTED;

  public boolean isNumber() {
    return this == DECIMAL_TEXT || this == FLOAT_TEXT || this == PG_INT8 || this == PG_NUMERIC;
  }
}
