package dev.turnout.rows.spill;

import dev.turnout.rows.RowsException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A set of 64-bit hashes. A large one lives in a mapped temporary file, outside the heap. */
public final class HashedKeys {
  private static final long MAX_KEYS = 150_000_000;
  private static final int MAX_HEAP_SLOTS = 1 << 19;

  private final LongBuffer slots;
  private long size;

  private HashedKeys(long most) {
    if (most > MAX_KEYS) {
      throw new RowsException(
          "more than " + MAX_KEYS + " keys are in scope; shorten the period or set a sample");
    }
    int count = (int) (most * 3 / 2 + 1);
    slots = count <= MAX_HEAP_SLOTS ? LongBuffer.allocate(count) : mapped(count);
  }

  /** The supplier gives each hash, once or more, to the consumer that it is handed. */
  public static HashedKeys of(Consumer<LongConsumer> supplier) {
    try (Spool hashes = new Spool()) {
      supplier.accept(hashes::add);
      return of(hashes);
    }
  }

  /** Builds the set from the spool's tags. */
  public static HashedKeys of(Spool hashes) {
    HashedKeys keys = new HashedKeys(hashes.records());
    hashes.forEach((hash, nothing) -> keys.add(hash));
    return keys;
  }

  /** The hash's unique index, or -1 if it is not in the set. Thread-safe. */
  public int slotOf(long hash) {
    int slot = find(hash);
    return slots.get(slot) == 0 ? -1 : slot;
  }

  /** Whether the hash is in the set. Thread-safe. */
  public boolean contains(long hash) {
    return slotOf(hash) >= 0;
  }

  /** Every slot is below this. */
  public int slots() {
    return slots.capacity();
  }

  public long size() {
    return size;
  }

  private void add(long hash) {
    int slot = find(hash);
    if (slots.get(slot) == 0) {
      slots.put(slot, hash | 1);
      size++;
    }
  }

  /** The hash's slot, or the free one that it would take. The low bit marks a slot as taken. */
  private int find(long hash) {
    int slot = (int) ((hash >>> 1) % slots.capacity());
    while (slots.get(slot) != 0 && slots.get(slot) != (hash | 1)) {
      slot = slot + 1 == slots.capacity() ? 0 : slot + 1;
    }
    return slot;
  }

  private static LongBuffer mapped(int count) {
    long bytes = (long) count * Long.BYTES;
    try (FileChannel file = SpillFile.temporaryFile()) {
      // Written out first: a full disk under a sparse mapping would crash the process.
      ByteBuffer zeros = ByteBuffer.allocate(1 << 16);
      while (file.position() < bytes) {
        file.write(zeros.clear());
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes).asLongBuffer();
    } catch (IOException e) {
      throw SpillFile.rowsFailure(e);
    }
  }
}
