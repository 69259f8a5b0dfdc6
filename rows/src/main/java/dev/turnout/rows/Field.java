package dev.turnout.rows;

import dev.turnout.config.Tolerance;
import dev.turnout.rows.sources.Column;
import dev.turnout.rows.sources.Encoding;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.values.Equality;
import dev.turnout.rows.values.KeySpellings;
import dev.turnout.rows.values.Readings;
import dev.turnout.rows.values.Spans;
import dev.turnout.rows.values.Spellings;
import dev.turnout.rows.values.Uuids;
import dev.turnout.rows.values.Value;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** A column of legacy's paired with the shadow's, and its index in their packed rows. */
record Field(int index, String name, Column legacy, Column shadow, @Nullable Tolerance tolerance) {
  Column column(boolean ofLegacy) {
    return ofLegacy ? legacy : shadow;
  }

  Value value(Packed row, boolean ofLegacy) {
    return row.value(index, column(ofLegacy));
  }

  boolean equal(Packed legacyRow, Packed shadowRow) {
    return (legacyRow.sameBytes(index, shadowRow) && legacy.readsLike(shadow))
        || Equality.equal(value(legacyRow, true), value(shadowRow, false), tolerance);
  }

  /** Converts a value to the type of the other side's column, so that both give the same text. */
  Value align(Value value) {
    if (legacy.encoding().isNumber() || shadow.encoding().isNumber()) {
      BigDecimal number = value instanceof Value.Text ? Readings.anyNumber(value) : null;
      return number == null ? value : new Value.Num(number);
    } else if (either(Encoding.UUID_TEXT)) {
      String uuid = Uuids.of(value);
      return uuid == null ? value : new Value.Uuid(uuid);
    } else if (either(Encoding.SPAN_TEXT)) {
      Value span = Spans.of(value);
      return span == null ? value : span;
    } else if (either(Encoding.DATE_TEXT)) {
      String date = Readings.date(value);
      return date == null ? value : new Value.Text(date, ZoneOffset.UTC);
    }
    return value;
  }

  String fingerprint(Packed row, boolean ofLegacy) {
    return Spellings.fingerprint(align(value(row, ofLegacy)));
  }

  /**
   * The folded text of a key column, which brings together rows whose key is spelt in two ways.
   * Whether that is a difference is decided later.
   */
  String keyPrint(Packed row, boolean ofLegacy) {
    Value value = align(value(row, ofLegacy));
    if (value instanceof Value.Num) {
      return Spellings.plain(value);
    }
    return value instanceof Value.Binary
        ? KeySpellings.folded(value)
        : KeySpellings.folded(Spellings.fingerprint(value));
  }

  private boolean either(Encoding encoding) {
    return legacy.encoding() == encoding || shadow.encoding() == encoding;
  }
}
