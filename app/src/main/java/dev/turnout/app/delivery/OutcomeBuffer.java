package dev.turnout.app.delivery;

import dev.turnout.common.HeapBudget;
import io.micrometer.core.instrument.Counter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.function.Consumer;

/**
 * Holds one side's outcome lines until they are stored, so that no job waits for the store. Lines
 * that do not fit are dropped and counted, and the report shows them as missing. Thread-safe.
 */
final class OutcomeBuffer {
  private static final int MOST_BYTES = 16 << 20;

  private final Consumer<InputStream> store;
  private final Counter dropped;
  private final Object storing = new Object();
  private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
  private byte[] unstored = {};

  OutcomeBuffer(Consumer<InputStream> store, Counter dropped) {
    this.store = store;
    this.dropped = dropped;
  }

  synchronized void add(byte[] line) {
    if (lines.size() + unstored.length >= HeapBudget.bound(MOST_BYTES)) {
      dropped.increment();
      return;
    }
    lines.writeBytes(line);
    lines.write('\n');
  }

  /** Fails if the store does, and then keeps the lines. Storing one twice is harmless. */
  void flush() {
    synchronized (storing) {
      storeTaken();
      synchronized (this) {
        unstored = lines.toByteArray();
        lines.reset();
      }
      storeTaken();
    }
  }

  private void storeTaken() {
    if (unstored.length > 0) {
      store.accept(new ByteArrayInputStream(unstored));
      synchronized (this) {
        unstored = new byte[0];
      }
    }
  }
}
