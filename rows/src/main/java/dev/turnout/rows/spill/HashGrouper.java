package dev.turnout.rows.spill;

import dev.turnout.common.BackgroundWork;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Groups records by a 64-bit hash, in bounded memory. It spreads them over partitions that share a
 * temporary file, and then groups one partition at a time. It can be drained once.
 */
public final class HashGrouper implements AutoCloseable {
  @FunctionalInterface
  public interface Visitor {
    /**
     * Gets one hash's records, in the order in which they were added. Their positions in the buffer
     * are the first {@code count} of {@code starts}. Both are valid only during the call.
     */
    void visit(long hash, ByteBuffer bytes, int[] starts, int count);
  }

  /** The memory that a record takes beyond its bytes, once it is loaded and copied. */
  private static final int RECORD_OVERHEAD_BYTES = 59;

  /** An oversized partition is split by this many more bits of the hash, up to the next limit. */
  static final int SPLIT_BITS = 8;

  private static final int MOST_USED_BITS = 48;

  private final Function<IOException, RuntimeException> failure;
  private final SpillFile file;
  private final Spool[] partitions;
  private int usedBits;

  /**
   * @param bufferBytes how much of each partition stays in memory
   * @param failure gives the exception to throw when the disk fails
   */
  public HashGrouper(int count, int bufferBytes, Function<IOException, RuntimeException> failure) {
    this.failure = failure;
    file = new SpillFile(failure);
    partitions = new Spool[count];
    Arrays.setAll(partitions, unused -> new Spool(file, bufferBytes));
  }

  /** The spool to add a record to, with its hash as the tag. */
  public Spool partitionOf(long hash) {
    return partitions[(int) ((((hash << usedBits) >>> 32) * partitions.length) >>> 32)];
  }

  long records() {
    return Stream.of(partitions).mapToLong(Spool::records).sum();
  }

  /**
   * Visits each group while the next partition loads. The caller must have kept the partitions
   * small enough for that. {@code progress} gets the fraction that is done.
   */
  public void drain(Visitor visitor, DoubleConsumer progress) {
    int largest = (int) Stream.of(partitions).mapToLong(Spool::bytes).max().orElse(0);
    byte[][] buffers = new byte[Math.min(2, partitions.length)][largest];
    CompletableFuture<Groups> next =
        CompletableFuture.completedFuture(new Groups(take(0), buffers[0]));
    for (int i = 1; i <= partitions.length; i++) {
      Groups groups = BackgroundWork.await(next);
      int following = i;
      if (following < partitions.length) {
        next = BackgroundWork.start(() -> new Groups(take(following), buffers[following % 2]));
      }
      groups.visitAsAdded(visitor);
      progress.accept((double) i / partitions.length);
    }
  }

  /**
   * Visits the groups in the order of their hashes, and splits partitions that exceed the budget. A
   * group that exceeds it alone goes to {@code oversized} instead.
   */
  void drainSorted(long budgetBytes, Visitor visitor, Consumer<Spool> oversized) {
    for (int i = 0; i < partitions.length; i++) {
      Spool partition = take(i);
      if (partition.bytes() + partition.records() * RECORD_OVERHEAD_BYTES <= budgetBytes) {
        new Groups(partition, new byte[Math.toIntExact(partition.bytes())]).visitSorted(visitor);
      } else if (partition.hasManyTags() && usedBits < MOST_USED_BITS) {
        try (HashGrouper finer = new HashGrouper(1 << SPLIT_BITS, Spool.BUFFER_BYTES, failure)) {
          finer.usedBits = usedBits + SPLIT_BITS;
          partition.forEach((hash, bytes) -> finer.partitionOf(hash).add(hash, bytes));
          finer.drainSorted(budgetBytes, visitor, oversized);
        }
      } else {
        oversized.accept(partition);
      }
    }
  }

  /** Removes the partition, so that its buffer is freed once it has been visited. */
  private Spool take(int index) {
    Spool partition = partitions[index];
    partitions[index] = new Spool(file, 0);
    return partition;
  }

  /**
   * One loaded partition. Records are numbered from 1, and those of a hash are linked in a list.
   */
  private static final class Groups {
    private final ByteBuffer bytes;
    private final long[] hashes;
    private final int[] starts;
    private final int[] next;
    private final boolean[] first;
    private int[] members = new int[16];
    private int count;

    Groups(Spool partition, byte[] room) {
      bytes = partition.load(room);
      int size = (int) partition.records() + 1;
      hashes = new long[size];
      starts = new int[size];
      next = new int[size];
      first = new boolean[size];
      int[] latest = new int[4 * Integer.highestOneBit(size)];
      Spool.visit(
          bytes, (int) partition.bytes(), (hash, all, start, length) -> link(hash, start, latest));
    }

    /** {@code latest} is a hash table of each hash's last record so far. */
    private void link(long hash, int start, int[] latest) {
      hashes[++count] = hash;
      starts[count] = start;
      int mask = latest.length - 1;
      int slot = (int) hash & mask;
      while (latest[slot] != 0 && hashes[latest[slot]] != hash) {
        slot = (slot + 1) & mask;
      }
      first[count] = latest[slot] == 0;
      next[latest[slot]] = count;
      latest[slot] = count;
    }

    void visitAsAdded(Visitor visitor) {
      for (int i = 1; i <= count; i++) {
        if (first[i]) {
          visit(i, visitor);
        }
      }
    }

    void visitSorted(Visitor visitor) {
      IntStream.rangeClosed(1, count)
          .filter(i -> first[i])
          .boxed()
          .sorted((one, other) -> Long.compare(hashes[one], hashes[other]))
          .forEachOrdered(head -> visit(head, visitor));
    }

    private void visit(int head, Visitor visitor) {
      int size = 0;
      for (int member = head; member != 0; member = next[member]) {
        if (size == members.length) {
          members = Arrays.copyOf(members, 2 * size);
        }
        members[size++] = starts[member];
      }
      visitor.visit(hashes[head], bytes, members, size);
    }
  }

  @Override
  public void close() {
    Arrays.setAll(partitions, unused -> new Spool(file, 0));
    file.close();
  }
}
