package dev.turnout.rows.sources;

import com.dynatrace.hash4j.hashing.Hasher64;
import dev.turnout.rows.values.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ByteConverter;

/**
 * A row's bytes, laid out as PostgreSQL's binary COPY sends them: a 16-bit count, then each field
 * behind its 32-bit length, which is -1 for NULL. Most rows are never decoded.
 */
public final class PackedRow {
  static final int MAX_BYTES = 16 << 20;

  private final byte[] bytes;
  private final int[] starts;

  public PackedRow(byte[] bytes) {
    this.bytes = bytes;
    starts = new int[ByteConverter.int2(bytes, 0) + 1];
    starts[0] = Short.BYTES;
    for (int field = 1; field < starts.length; field++) {
      int length = ByteConverter.int4(bytes, starts[field - 1]);
      starts[field] = starts[field - 1] + Integer.BYTES + Math.max(0, length);
    }
  }

  /** A null field is NULL. */
  static byte[] of(byte[] @Nullable [] fields) {
    int size = Short.BYTES;
    for (byte[] field : fields) {
      size += Integer.BYTES + (field == null ? 0 : field.length);
    }
    ByteBuffer row = ByteBuffer.allocate(size).putShort((short) fields.length);
    for (byte[] field : fields) {
      if (field == null) {
        row.putInt(-1);
      } else {
        row.putInt(field.length).put(field);
      }
    }
    return row.array();
  }

  /** Returns the row's own array, not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  /** Hashes that many leading fields. */
  public long hash(int fields, Hasher64 hasher) {
    return hasher.hashBytesToLong(bytes, starts[0], starts[fields] - starts[0]);
  }

  public Value value(int field, SourceColumn column) {
    int length = ByteConverter.int4(bytes, starts[field]);
    return length < 0 ? Value.NULL : column.decode(bytes, starts[field] + Integer.BYTES, length);
  }

  public boolean sameBytes(int field, PackedRow other) {
    return Arrays.equals(
        bytes,
        starts[field],
        starts[field + 1],
        other.bytes,
        other.starts[field],
        other.starts[field + 1]);
  }
}
