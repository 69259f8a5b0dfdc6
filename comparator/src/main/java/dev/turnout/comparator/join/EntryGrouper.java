package dev.turnout.comparator.join;

import dev.turnout.rows.spill.HashGrouper;
import dev.turnout.rows.spill.Spool;
import dev.turnout.store.blocks.BlockEntry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;

/** Groups entries by hash, on disk once they outgrow 16 MB. */
public final class EntryGrouper implements AutoCloseable {
  interface Visitor {
    /** The entries are in the order in which they were added, and valid only during the call. */
    void visit(long hash, List<BlockEntry> entries);
  }

  private static final int MEMORY_BYTES = 16 << 20;
  private static final long PARTITION_BYTES = 4 << 20;
  private static final int MAX_PARTITIONS = 2048;
  private static final int MAX_PARTITION_ENTRIES = 500_000;

  /** 48 MiB of entries with their hashes, and room for the length that a spool adds to each. */
  private static final long MAX_PARTITION_BYTES = 50 << 20;

  private final HashGrouper groups;

  EntryGrouper(long expectedBytes) {
    int partitions = (int) Math.min(MAX_PARTITIONS, 1 + expectedBytes / PARTITION_BYTES);
    groups = new HashGrouper(partitions, MEMORY_BYTES / partitions, EntryGrouper::diskFailure);
  }

  /** The failure of a temporary file, as a report gives it. */
  public static UncheckedIOException diskFailure(IOException e) {
    return new UncheckedIOException(
        "A long comparison needs room in %s, which failed: %s."
            .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()),
        e);
  }

  void add(long hash, BlockEntry entry) {
    Spool partition = groups.partitionOf(hash);
    entry.copyTo(partition.append(hash, entry.length()));
    if (partition.bytes() > MAX_PARTITION_BYTES || partition.records() > MAX_PARTITION_ENTRIES) {
      throw new TooMuchEvidenceException();
    }
  }

  /** Visits each group once, and forgets it. {@code progress} gets the fraction that is done. */
  void drain(Visitor visitor, DoubleConsumer progress) {
    List<BlockEntry> views = new ArrayList<>();
    groups.drain(
        (hash, bytes, starts, count) -> {
          for (int i = 0; i < count; i++) {
            if (i == views.size()) {
              views.add(new BlockEntry());
            }
            views.get(i).moveTo(bytes, starts[i]);
          }
          visitor.visit(hash, views.subList(0, count));
        },
        progress);
  }

  @Override
  public void close() {
    groups.close();
  }
}
