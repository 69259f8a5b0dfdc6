package dev.turnout.rows.spill;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.turnout.rows.RowsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Groups both sides' rows by their key's hash, in bounded memory. Rows are partitioned into spools
 * by the hash's leading bits, and a spool that is too large to load is partitioned again.
 */
public final class RowGrouper implements AutoCloseable {
  private static final int BITS = 8;
  private static final int ROW_OVERHEAD_BYTES = 60;

  private record Entry(long tag, byte[] row) {}

  /** Receives one side's rows of one key. Calling {@code rows} with a consumer streams them. */
  @FunctionalInterface
  public interface Run {
    void accept(boolean legacy, long count, Consumer<Consumer<byte[]>> rows);
  }

  private final Spool[] spools = new Spool[1 << BITS];
  private final long budgetBytes;
  private final int level;

  public RowGrouper(long budgetBytes) {
    this(budgetBytes, 0);
  }

  private RowGrouper(long budgetBytes, int level) {
    this.budgetBytes = budgetBytes;
    this.level = level;
    Arrays.setAll(spools, unused -> new Spool());
  }

  public void add(long keyHash, boolean legacy, byte[] row) {
    add((keyHash & ~1L) | (legacy ? 0 : 1), row);
  }

  private void add(long tag, byte[] row) {
    spools[(int) ((tag << (level * BITS)) >>> (Long.SIZE - BITS))].add(tag, row);
  }

  /** Gives each key's legacy and shadow rows, in an order that depends only on the rows. */
  public void forEach(BiConsumer<List<byte[]>, List<byte[]>> group) {
    visit(
        entries -> pair(entries, group),
        spool -> {
          throw new RowsException(
              spool.records() + " rows share one key, too many to pair; add columns to the key");
        });
  }

  /** Like {@link #forEach}, but one side at a time, so a key's rows need not fit in memory. */
  public void forEachRun(Run run) {
    visit(
        entries ->
            pair(
                entries,
                (legacy, other) -> {
                  if (!legacy.isEmpty()) {
                    run.accept(true, legacy.size(), legacy::forEach);
                  }
                  if (!other.isEmpty()) {
                    run.accept(false, other.size(), other::forEach);
                  }
                }),
        spool -> stream(spool, run));
  }

  /** Streams an oversized key's rows, partitioned by their own hash to give a stable order. */
  private void stream(Spool spool, Run run) {
    try (RowGrouper legacy = new RowGrouper(budgetBytes);
        RowGrouper other = new RowGrouper(budgetBytes)) {
      spool.forEach(
          (tag, row) ->
              ((tag & 1) == 0 ? legacy : other)
                  .add(Hashing.komihash5_0().hashBytesToLong(row), row));
      legacy.giveAll(true, run);
      other.giveAll(false, run);
    }
  }

  private void giveAll(boolean legacy, Run run) {
    long count = Arrays.stream(spools).mapToLong(Spool::records).sum();
    if (count > 0) {
      run.accept(
          legacy,
          count,
          each ->
              visit(
                  entries -> entries.forEach(entry -> each.accept(entry.row())),
                  equal -> equal.forEach((tag, row) -> each.accept(row))));
    }
  }

  /** Gives each spool sorted, or as it is where one hash has too many rows to load. */
  private void visit(Consumer<List<Entry>> sorted, Consumer<Spool> oversized) {
    for (Spool spool : spools) {
      if (spool.bytes() + spool.records() * ROW_OVERHEAD_BYTES <= budgetBytes) {
        sorted.accept(load(spool));
      } else if (spool.hasManyTags() && (level + 2) * BITS < Long.SIZE) {
        try (RowGrouper finer = new RowGrouper(budgetBytes, level + 1)) {
          spool.forEach(finer::add);
          spool.close();
          finer.visit(sorted, oversized);
        }
      } else {
        oversized.accept(spool);
      }
      spool.close();
    }
  }

  private static List<Entry> load(Spool spool) {
    List<Entry> entries = new ArrayList<>((int) spool.records());
    if (spool.records() > 0) {
      spool.forEach((tag, row) -> entries.add(new Entry(tag, row)));
    }
    entries.sort(Comparator.comparingLong(Entry::tag).thenComparing(Entry::row, Arrays::compare));
    return entries;
  }

  private static void pair(List<Entry> entries, BiConsumer<List<byte[]>, List<byte[]>> group) {
    for (int next = 0; next < entries.size(); ) {
      long key = entries.get(next).tag() >> 1;
      List<byte[]> legacy = new ArrayList<>(1);
      List<byte[]> shadow = new ArrayList<>(1);
      for (; next < entries.size() && entries.get(next).tag() >> 1 == key; next++) {
        Entry entry = entries.get(next);
        ((entry.tag() & 1) == 0 ? legacy : shadow).add(entry.row());
      }
      group.accept(legacy, shadow);
    }
  }

  @Override
  public void close() {
    Arrays.stream(spools).forEach(Spool::close);
  }
}
