package dev.turnout.comparator.join;

import dev.turnout.store.blocks.BlockEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

/**
 * Groups entries by hash. It spreads them over partitions, which go to a temporary file when they
 * outgrow 16 MB in all, and then groups one partition at a time.
 */
final class EntryGrouper implements AutoCloseable {
  interface Visitor {
    /** The entries are in the order in which they were added, and valid only during the call. */
    void visit(long hash, List<BlockEntry> entries);
  }

  private static final int MEMORY_BYTES = 16 << 20;
  private static final long PARTITION_BYTES = 4 << 20;
  private static final int MAX_PARTITIONS = 2048;
  private static final long MAX_PARTITION_BYTES = 48 << 20;
  private static final int MAX_PARTITION_ENTRIES = 500_000;

  private final Partition[] partitions;
  private final int bufferBytes;
  private final SpillFile spill = new SpillFile();

  private static final class Partition {
    private final List<SpillFile.Chunk> chunks = new ArrayList<>();
    private byte[] bytes = {};
    private ByteBuffer buffer = BlockEntry.wrap(bytes);
    private long size;
    private int entries;
  }

  EntryGrouper(long expectedBytes) {
    partitions = new Partition[(int) Math.min(MAX_PARTITIONS, 1 + expectedBytes / PARTITION_BYTES)];
    Arrays.setAll(partitions, i -> new Partition());
    bufferBytes = MEMORY_BYTES / partitions.length;
  }

  void add(long hash, BlockEntry entry) {
    Partition partition = partitions[(int) (((hash >>> 32) * partitions.length) >>> 32)];
    int length = Long.BYTES + entry.length();
    if (partition.buffer.remaining() < length) {
      makeRoom(partition, length);
    }
    entry.copyTo(partition.buffer.putLong(hash));
    partition.size += length;
    partition.entries++;
    if (partition.size > MAX_PARTITION_BYTES || partition.entries > MAX_PARTITION_ENTRIES) {
      throw new TooMuchEvidenceException();
    }
  }

  private void makeRoom(Partition partition, int length) {
    if (partition.buffer.position() + length > bufferBytes) {
      partition.chunks.add(spill.write(partition.buffer.flip()));
      partition.buffer.clear();
    }
    int used = partition.buffer.position();
    int size = Math.max(used + length, Math.min(bufferBytes, 2 * partition.bytes.length));
    if (size != partition.bytes.length) {
      partition.bytes = Arrays.copyOf(partition.bytes, size);
      partition.buffer = BlockEntry.wrap(partition.bytes).position(used);
    }
  }

  /** Visits each group once, and forgets it. {@code progress} gets the fraction that is done. */
  void drain(Visitor visitor, DoubleConsumer progress) {
    int largest = (int) Stream.of(partitions).mapToLong(p -> p.size).max().orElse(0);
    byte[][] buffers = new byte[Math.min(2, partitions.length)][largest];
    CompletableFuture<Chains> next = CompletableFuture.completedFuture(load(0, buffers[0]));
    for (int i = 1; i <= partitions.length; i++) {
      Chains chains = BackgroundWork.await(next);
      int following = i;
      if (following < partitions.length) {
        next = BackgroundWork.start(() -> load(following, buffers[following % 2]));
      }
      chains.visit(visitor);
      progress.accept((double) i / partitions.length);
    }
  }

  private Chains load(int index, byte[] loaded) {
    Partition partition = partitions[index];
    partitions[index] = new Partition();

    int at = 0;
    for (SpillFile.Chunk chunk : partition.chunks) {
      spill.read(chunk, loaded, at);
      at += chunk.length();
    }
    System.arraycopy(partition.bytes, 0, loaded, at, partition.buffer.position());
    return new Chains(BlockEntry.wrap(loaded), partition.entries);
  }

  /** One loaded partition, in which the entries of each hash are linked into a list. */
  private static final class Chains {
    private final ByteBuffer bytes;
    private final long[] hashes;
    private final int[] starts;
    private final int[] next;
    private final boolean[] first;

    Chains(ByteBuffer bytes, int count) {
      this.bytes = bytes;
      hashes = new long[count + 1];
      starts = new int[count + 1];
      next = new int[count + 1];
      first = new boolean[count + 1];
      int[] latest = new int[4 * Integer.highestOneBit(count | 1)];
      int mask = latest.length - 1;
      BlockEntry cursor = new BlockEntry();
      for (int i = 1, at = 0; i <= count; i++) {
        hashes[i] = bytes.getLong(at);
        starts[i] = at + Long.BYTES;
        at = starts[i] + cursor.moveTo(bytes, starts[i]).length();
        int slot = (int) hashes[i] & mask;
        while (latest[slot] != 0 && hashes[latest[slot]] != hashes[i]) {
          slot = (slot + 1) & mask;
        }
        first[i] = latest[slot] == 0;
        next[latest[slot]] = i;
        latest[slot] = i;
      }
    }

    void visit(Visitor visitor) {
      List<BlockEntry> views = new ArrayList<>();
      for (int i = 1; i < hashes.length; i++) {
        int size = 0;
        for (int member = first[i] ? i : 0; member != 0; member = next[member]) {
          if (size == views.size()) {
            views.add(new BlockEntry());
          }
          views.get(size++).moveTo(bytes, starts[member]);
        }
        if (size > 0) {
          visitor.visit(hashes[i], views.subList(0, size));
        }
      }
    }
  }

  @Override
  public void close() {
    spill.close();
  }
}
