package dev.turnout.rows.spill;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.turnout.rows.RowsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Groups both sides' rows by their key's hash, in bounded memory. */
@SuppressWarnings("ByteBufferBackingArray") // A spool's buffer wraps a whole array.
public final class RowGrouper implements AutoCloseable {

  /** Receives one side's rows of one key. Calling {@code rows} with a consumer streams them. */
  @FunctionalInterface
  public interface Run {
    void accept(boolean legacy, long count, Consumer<Consumer<byte[]>> rows);
  }

  /** Each record is one of these bytes, and then the row. */
  private static final byte LEGACY = 0;

  private static final byte OTHER = 1;

  private final HashGrouper groups =
      new HashGrouper(1 << HashGrouper.SPLIT_BITS, Spool.BUFFER_BYTES, SpillFile::rowsFailure);
  private final long budgetBytes;

  public RowGrouper(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  /** The hash's low bit is ignored, as in {@link HashedKeys}. */
  public void add(long keyHash, boolean legacy, byte[] row) {
    append(keyHash & ~1L, legacy ? LEGACY : OTHER, row);
  }

  private void append(long hash, byte side, byte[] row) {
    Spool partition = groups.partitionOf(hash);
    partition.append(hash, 1 + row.length).put(side).put(row);
    partition.writeOutOversized();
  }

  /** Gives each key's legacy and shadow rows, in an order that depends only on the rows. */
  public void forEach(BiConsumer<List<byte[]>, List<byte[]>> group) {
    visit(
        group,
        spool -> {
          throw new RowsException(
              spool.records() + " rows share one key, too many to pair; add columns to the key");
        });
  }

  /** Like {@link #forEach}, but one side at a time, so a key's rows need not fit in memory. */
  public void forEachRun(Run run) {
    visit(
        (legacy, other) -> {
          if (!legacy.isEmpty()) {
            run.accept(true, legacy.size(), legacy::forEach);
          }
          if (!other.isEmpty()) {
            run.accept(false, other.size(), other::forEach);
          }
        },
        spool -> stream(spool, run));
  }

  /** Streams an oversized key's rows, partitioned by their own hash to give a stable order. */
  private void stream(Spool spool, Run run) {
    try (RowGrouper legacy = new RowGrouper(budgetBytes);
        RowGrouper other = new RowGrouper(budgetBytes)) {
      spool.forEach(
          (key, record) -> {
            byte[] row = rowOf(record);
            (record[0] == LEGACY ? legacy : other).addByContent(row);
          });
      legacy.giveAll(true, run);
      other.giveAll(false, run);
    }
  }

  private void addByContent(byte[] row) {
    append(Hashing.komihash5_0().hashBytesToLong(row), LEGACY, row);
  }

  private void giveAll(boolean legacy, Run run) {
    long count = groups.records();
    if (count > 0) {
      run.accept(
          legacy,
          count,
          each ->
              visit(
                  (rows, none) -> rows.forEach(each),
                  equal -> equal.forEach((hash, record) -> each.accept(rowOf(record)))));
    }
  }

  private static byte[] rowOf(byte[] record) {
    return Arrays.copyOfRange(record, 1, record.length);
  }

  /** Gives each key's rows sorted, or their spool as it is where they are too many to load. */
  private void visit(BiConsumer<List<byte[]>, List<byte[]>> group, Consumer<Spool> oversized) {
    groups.drainSorted(
        budgetBytes,
        (hash, bytes, starts, count) -> {
          List<byte[]> legacy = new ArrayList<>(1);
          List<byte[]> other = new ArrayList<>(1);
          for (int i = 0; i < count; i++) {
            int end = starts[i] + Spool.lengthAt(bytes, starts[i]);
            (bytes.get(starts[i]) == LEGACY ? legacy : other)
                .add(Arrays.copyOfRange(bytes.array(), starts[i] + 1, end));
          }
          legacy.sort(Arrays::compare);
          other.sort(Arrays::compare);
          group.accept(legacy, other);
        },
        oversized);
  }

  @Override
  public void close() {
    groups.close();
  }
}
