package dev.turnout.worker.outcomes;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** The lines that the router has not yet confirmed. Many threads add, and one sends. */
final class LineBuffer {
  static final int MOST_BYTES = 16 << 20;

  /** Well under the 1 MiB that a proxy such as nginx takes by default. */
  private static final int BATCH_BYTES = 256 << 10;

  private final Deque<byte[]> lines = new ArrayDeque<>();
  private int heldBytes;
  private boolean closed;

  /** False if it is full. The newest line is dropped, so that what is kept has no gaps. */
  synchronized boolean add(byte[] line) {
    if (line.length > MOST_BYTES - heldBytes) {
      return false;
    }
    lines.add(line);
    heldBytes += line.length;
    if (heldBytes >= BATCH_BYTES && heldBytes - line.length < BATCH_BYTES) {
      notifyAll();
    }
    return true;
  }

  /** Waits that long, or until it is closed or, if {@code orFull}, holds a whole batch. */
  synchronized void await(Duration time, boolean orFull) throws InterruptedException {
    long end = System.nanoTime() + time.toNanos();
    while (!closed && !(orFull && heldBytes >= BATCH_BYTES) && System.nanoTime() - end < 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }

  /** The oldest lines, which stay until they are removed. */
  synchronized byte[] batch() {
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    for (byte[] line : lines) {
      if (batch.size() >= BATCH_BYTES) {
        break;
      }
      batch.writeBytes(line);
    }
    return batch.toByteArray();
  }

  synchronized void remove(byte[] batch) {
    int left = heldBytes - batch.length;
    while (heldBytes > left) {
      heldBytes -= lines.remove().length;
    }
  }

  synchronized int size() {
    return lines.size();
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  synchronized boolean isClosed() {
    return closed;
  }
}
