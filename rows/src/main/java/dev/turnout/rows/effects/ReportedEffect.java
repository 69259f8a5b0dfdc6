package dev.turnout.rows.effects;

import dev.turnout.rows.RowsException;
import dev.turnout.rows.values.Value;
import java.util.NavigableMap;

/**
 * One side effect that a consumer reported, such as an email that it sent.
 *
 * @param fields the compared values by path, such as {@code .items[0].price}
 * @param reusesKey an earlier effect of its side has its idempotency key and other values, so the
 *     receiver would drop or refuse this one
 */
record ReportedEffect(NavigableMap<String, Value> fields, boolean reusesKey) {
  static final String TYPE = "type";
  static final String IDEMPOTENCY_KEY = "idempotency_key";

  /** The type of an effect that names none. */
  static final String UNTYPED = "effect";

  private static final int MAX_NAME_CHARS = 200;

  /** Effects with the same identity are repeats of one another, and count once. */
  record Identity(String type, String idempotencyKey) {}

  /** Whether it is an HTTP call that sends JSON. */
  boolean hasJsonBody() {
    return fields.get(".body_format") instanceof Value.Text format && format.text().equals("json");
  }

  static String cut(String name) {
    return name.substring(0, Math.min(name.length(), MAX_NAME_CHARS));
  }

  static RowsException unreadable() {
    return new RowsException(
        "a consumer reported effects that are too large, or repeat a name within an object");
  }
}
