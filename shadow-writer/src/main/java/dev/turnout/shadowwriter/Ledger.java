package dev.turnout.shadowwriter;

import dev.turnout.messages.RoutedMessage;
import dev.turnout.store.Store;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Buffers ledger entries until they are stored. Once the buffer is half full, it keeps entries for
 * an ever smaller sample of the keys, and only counts the other messages.
 */
public final class Ledger {
  private final Store store;
  private final long maxBytes;
  private final AtomicLong usedBytes = new AtomicLong();
  private final Map<String, RouteLedger> routes = new ConcurrentHashMap<>();
  private final Map<String, RouteLedger.Taken> unstored = new HashMap<>();

  public Ledger(Store store, long maxBytes) {
    this.store = store;
    this.maxBytes = maxBytes;
  }

  /** Buffers the entries, and never waits for the store. */
  public void record(String route, Instant at, List<RoutedMessage> routed) {
    usedBytes.addAndGet(of(route).record(at.toEpochMilli(), routed, sampleBits()));
  }

  public void skipped(String route, String cause, long copies) {
    of(route).skipped(cause, copies);
  }

  /** Stores the buffered entries. What cannot be stored is kept for the next call. */
  public synchronized void flush() {
    routes.forEach(
        (route, ledger) -> {
          store(route, true);
          unstored.put(route, ledger.take(store.clock().millis()));
          store(route, false);
        });
  }

  private void store(String route, boolean again) {
    RouteLedger.Taken taken = unstored.get(route);
    if (taken != null && !taken.blocks().isEmpty()) {
      if (again) {
        store.evidence().appendAgain(route, taken.blocks(), taken.counts());
      } else {
        store.evidence().append(route, taken.blocks(), taken.counts());
      }
      usedBytes.addAndGet(-taken.bytes());
    }
    unstored.remove(route);
  }

  private RouteLedger of(String route) {
    return routes.computeIfAbsent(route, added -> new RouteLedger());
  }

  /** One key in 2^bits is kept, which is a quarter as many each time the free space halves. */
  private int sampleBits() {
    long free = maxBytes - Math.max(0, usedBytes.get());
    return free <= 0 ? Long.SIZE : 2 * (63 - Long.numberOfLeadingZeros(maxBytes / free));
  }
}
