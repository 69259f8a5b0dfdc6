package dev.turnout.rows.selection;

import dev.turnout.config.Tolerance;
import dev.turnout.rows.sources.Encoding;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.values.Equality;
import dev.turnout.rows.values.Intervals;
import dev.turnout.rows.values.KeyFolding;
import dev.turnout.rows.values.Uuids;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** A column of legacy's paired with the shadow's, and its index in their packed rows. */
public record ColumnPair(
    int index,
    String name,
    SourceColumn legacy,
    SourceColumn shadow,
    @Nullable Tolerance tolerance,
    ColumnHashing hashing) {

  ColumnPair(String name, SourceColumn legacy, SourceColumn shadow) {
    this(0, name, legacy, shadow, null, ColumnHashing.NONE);
  }

  public SourceColumn column(boolean ofLegacy) {
    return ofLegacy ? legacy : shadow;
  }

  public Value value(PackedRow row, boolean ofLegacy) {
    return row.value(index, column(ofLegacy));
  }

  public boolean equal(PackedRow legacyRow, PackedRow shadowRow) {
    if (legacyRow.sameBytes(index, shadowRow) && legacy.readsLike(shadow)) {
      return true;
    }
    Value one = value(legacyRow, true);
    Value other = value(shadowRow, false);
    // Only the shadow's rows can come from the store, and so have hashes.
    return Equality.equal(one, other, tolerance)
        || Equality.equal(one, hashing.resolve(other, one), tolerance);
  }

  /** Converts a value to the type of the other side's column, so that both give the same text. */
  public Value align(Value value) {
    if (legacy.encoding().isNumber() || shadow.encoding().isNumber()) {
      BigDecimal number = value instanceof Value.Text ? ValueParser.anyNumber(value) : null;
      return number == null ? value : new Value.Num(number);
    } else if (either(Encoding.UUID_TEXT)) {
      String uuid = Uuids.of(value);
      return uuid == null ? value : new Value.Uuid(uuid);
    } else if (either(Encoding.SPAN_TEXT)) {
      Value span = Intervals.of(value);
      return span == null ? value : span;
    } else if (either(Encoding.DATE_TEXT)) {
      String date = ValueParser.date(value);
      return date == null ? value : new Value.Text(date, ZoneOffset.UTC);
    }
    return value;
  }

  public String fingerprint(PackedRow row, boolean ofLegacy) {
    return ValueText.fingerprint(align(hashing.whole(value(row, ofLegacy))));
  }

  /**
   * The folded text of a key column, which brings together rows whose key is spelt in two ways.
   * Whether that is a difference is decided later.
   */
  String keyPrint(PackedRow row, boolean ofLegacy) {
    Value value = align(value(row, ofLegacy));
    if (value instanceof Value.Num) {
      return ValueText.plain(value);
    }
    return value instanceof Value.Binary
        ? KeyFolding.folded(value)
        : KeyFolding.folded(ValueText.fingerprint(value));
  }

  private boolean either(Encoding encoding) {
    return legacy.encoding() == encoding || shadow.encoding() == encoding;
  }
}
