package dev.turnout.rows.pairing;

import dev.turnout.rows.RowProgress;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.spill.RowGrouper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Pairs rows with identical bytes as both sides stream in, and passes the rest to {@link
 * RowGrouper}. Tables written in about the same order never touch the disk. Thread-safe.
 */
public final class IdenticalRowMatcher {
  private static final int BATCH_BYTES = 128 << 10;
  private static final int MAX_LEAD_BYTES = 512 << 10;
  private static final int ROW_OVERHEAD_BYTES = 100;
  private static final int ROWS_PER_UPDATE = 16_384;
  private static final long WAIT_MILLIS = 50;

  /** A row that waits for an identical one. The count is positive for legacy, else negative. */
  private static final class Waiting {
    final byte[] row;
    final long hash;
    long count;

    Waiting(byte[] row, long hash) {
      this.row = row;
      this.hash = hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Waiting that && Arrays.equals(row, that.row);
    }

    @Override
    public int hashCode() {
      return (int) hash;
    }
  }

  private final ColumnLayout layout;
  private final RowGrouper rest;
  private final RowProgress progress;
  private final long budgetBytes;
  private final boolean pairing;
  private final Map<Waiting, Waiting> waiting = new HashMap<>();
  private long waitingBytes;
  private long legacyLeadBytes;
  private boolean oneSideEnded;
  private long read;
  private long matched;

  public IdenticalRowMatcher(
      ColumnLayout layout, RowGrouper rest, RowProgress progress, long budgetBytes) {
    this.layout = layout;
    this.rest = rest;
    this.progress = progress;
    this.budgetBytes = budgetBytes;
    this.pairing = layout.sameBytesMatch();
  }

  /** Collects one side's rows into batches. Only one thread may use it. */
  public final class Feed {
    private final boolean legacy;
    private final List<Waiting> batch = new ArrayList<>();
    private int bytes;

    public Feed(boolean legacy) {
      this.legacy = legacy;
    }

    public void add(byte[] row) {
      long hash = pairing ? ColumnLayout.HASHER.hashBytesToLong(row) : layout.keyHash(row, legacy);
      batch.add(new Waiting(row, hash));
      bytes += row.length + ROW_OVERHEAD_BYTES;
      if (bytes >= BATCH_BYTES) {
        send(false);
      }
    }

    public void end() {
      send(true);
    }

    private void send(boolean last) {
      offer(batch, legacy, bytes, last);
      batch.clear();
      bytes = 0;
    }
  }

  public synchronized long read() {
    return read;
  }

  public synchronized long matched() {
    return matched;
  }

  /** Passes every waiting row on, to be grouped by key. */
  public synchronized void flush() {
    for (Waiting row : waiting.keySet()) {
      boolean legacy = row.count > 0;
      long keyHash = layout.keyHash(row.row, legacy);
      for (long copy = Math.abs(row.count); copy > 0; copy--) {
        rest.add(keyHash, legacy, row.row);
      }
    }
    waiting.clear();
    waitingBytes = 0;
  }

  private synchronized void offer(List<Waiting> batch, boolean legacy, int bytes, boolean last) {
    int sign = legacy ? 1 : -1;
    for (Waiting row : batch) {
      if (pairing) {
        pair(row, sign);
      } else {
        rest.add(row.hash, legacy, row.row);
      }
    }
    if (waitingBytes > budgetBytes) {
      flush();
    }
    read += batch.size();
    if (read % ROWS_PER_UPDATE < batch.size() || last) {
      progress.update(read, 2 * matched);
    }
    oneSideEnded |= last;
    legacyLeadBytes += (long) sign * bytes;
    notifyAll();
    letOtherSideCatchUp(sign);
  }

  /** Waits only briefly, because a database server drops a client that stops reading. */
  private void letOtherSideCatchUp(int sign) {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(WAIT_MILLIS);
    try {
      while (pairing
          && !oneSideEnded
          && sign * legacyLeadBytes > MAX_LEAD_BYTES
          && System.nanoTime() - deadline < 0) {
        wait(WAIT_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void pair(Waiting row, int sign) {
    Waiting known = waiting.putIfAbsent(row, row);
    if (known == null) {
      row.count = sign;
      waitingBytes += row.row.length + ROW_OVERHEAD_BYTES;
      return;
    }
    if (known.count * sign < 0) {
      matched++;
    }
    known.count += sign;
    if (known.count == 0) {
      waiting.remove(known);
      waitingBytes -= row.row.length + ROW_OVERHEAD_BYTES;
    }
  }
}
