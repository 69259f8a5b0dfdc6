package dev.turnout.rows.history;

import static java.util.Objects.requireNonNull;

import dev.turnout.rows.history.RowAgeEstimator.Age;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.sources.PackedRow;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A pair that differs or a row without a partner, with the age of each side's row. */
@SuppressWarnings("EnumOrdinal") // An age is spooled as one byte.
record Discrepancy(
    @Nullable PackedRow legacy, @Nullable PackedRow shadow, Age legacyAge, Age shadowAge) {
  private static final Age[] AGES = Age.values();

  Discrepancy(@Nullable PackedRow legacy, @Nullable PackedRow shadow) {
    this(legacy, shadow, Age.UNKNOWN, Age.UNKNOWN);
  }

  static Discrepancy of(byte[] bytes) {
    return read(ByteBuffer.wrap(bytes));
  }

  static Discrepancy read(ByteBuffer bytes) {
    return new Discrepancy(readRow(bytes), readRow(bytes), AGES[bytes.get()], AGES[bytes.get()]);
  }

  private static @Nullable PackedRow readRow(ByteBuffer bytes) {
    byte[] row = new byte[bytes.getInt()];
    bytes.get(row);
    return row.length == 0 ? null : new PackedRow(row);
  }

  byte[] bytes() {
    byte[] first = legacy == null ? new byte[0] : legacy.bytes();
    byte[] second = shadow == null ? new byte[0] : shadow.bytes();
    return ByteBuffer.allocate(2 * Integer.BYTES + first.length + second.length + 2)
        .putInt(first.length)
        .put(first)
        .putInt(second.length)
        .put(second)
        .put((byte) legacyAge.ordinal())
        .put((byte) shadowAge.ordinal())
        .array();
  }

  @Nullable PackedRow row(boolean ofLegacy) {
    return ofLegacy ? legacy : shadow;
  }

  boolean isPair() {
    return legacy != null && shadow != null;
  }

  String foldedKey(ColumnLayout layout) {
    return layout.foldedKeyOf(requireNonNull(row(legacy != null)), legacy != null);
  }

  Discrepancy aged(boolean ofLegacy, Age age) {
    return new Discrepancy(legacy, shadow, ofLegacy ? age : legacyAge, ofLegacy ? shadowAge : age);
  }
}
