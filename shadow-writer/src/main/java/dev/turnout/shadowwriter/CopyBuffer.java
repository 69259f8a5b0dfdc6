package dev.turnout.shadowwriter;

import dev.turnout.store.Store;
import dev.turnout.store.tables.MirroredMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Buffers the copies that went to a shadow queue until they are stored. Storing a copy costs more
 * than routing the message, so the write rate is limited and a full buffer drops new copies.
 */
final class CopyBuffer {
  private record Waiting(String route, MirroredMessage copy, int bytes) {}

  private static final long MAX_BYTES = 16 << 20;
  private static final int COPIES_PER_WRITE = 1000;
  private static final long BYTES_PER_WRITE = 2 << 20;

  private final Store store;
  private final ConcurrentLinkedQueue<Waiting> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();

  CopyBuffer(Store store) {
    this.store = store;
  }

  void offer(String route, MirroredMessage copy) {
    int size = copy.message().sizeBytes();
    if (bytes.get() + size <= MAX_BYTES) {
      bytes.addAndGet(size);
      waiting.add(new Waiting(route, copy, size));
    }
  }

  void writeSome() {
    write(COPIES_PER_WRITE, BYTES_PER_WRITE);
  }

  void writeAll() {
    write(Integer.MAX_VALUE, MAX_BYTES);
  }

  private synchronized void write(int maxCopies, long maxBytes) {
    Map<String, List<MirroredMessage>> byRoute = new HashMap<>();
    long taken = 0;
    for (int i = 0; i < maxCopies && taken < maxBytes && !waiting.isEmpty(); i++) {
      Waiting next = waiting.remove();
      taken += next.bytes();
      byRoute.computeIfAbsent(next.route(), route -> new ArrayList<>()).add(next.copy());
    }
    bytes.addAndGet(-taken);
    byRoute.forEach(store.copies()::addQueued);
  }
}
