package dev.turnout.rows.values;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;

/** A column's value, in a form that does not depend on the database that held it. */
public sealed interface Value {
  Value NULL = new Null();

  record Null() implements Value {}

  record Num(BigDecimal number) implements Value {}

  record Bool(boolean truth) implements Value {}

  /**
   * Text, which may turn out to spell a number, a time or JSON.
   *
   * @param zone for a time that names none
   */
  record Text(String text, ZoneId zone) implements Value {}

  /**
   * An instant.
   *
   * @param repeat its other meaning in the hour that clocks repeat; otherwise {@code at} again
   * @param digits how many digits of a second its column can hold
   */
  record Time(Instant at, Instant repeat, LocalDateTime local, int digits) implements Value {}

  /** An interval, or a time of day. Months are kept apart, as their length varies. */
  record Span(long months, BigDecimal seconds) implements Value {}

  /** Binary digits; {@code varying} where their number is not fixed by the column. */
  record Bits(String digits, boolean varying) implements Value {}

  /** JSON. The zone applies to times in it when they are compared with an SQL array's. */
  record Json(JsonNode tree, ZoneId zone) implements Value {}

  /** An SQL array, whose items have its type. */
  record Array(JsonNode tree, List<Value> items) implements Value {}

  record Uuid(String text) implements Value {}

  record Binary(byte[] bytes) implements Value {}
}
