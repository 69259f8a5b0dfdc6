package dev.turnout.comparator.tally.tables;

import dev.turnout.comparator.tally.EvidenceScan;
import dev.turnout.rows.RowsException;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.tables.EvidenceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Reads the newest part of a route's ledger, which the user's database can be ahead of. */
record LedgerTail(Store store, String route) {
  /** Longer than it takes for a killed router to stop counting as running. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private static final Duration POLL = Duration.ofMillis(100);

  /**
   * Returns once the store has every message that a consumer can have seen by now, and at once when
   * no router is running. Throws {@link RowsException} if that takes too long.
   */
  void awaitStored() {
    Instant now = store.now();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (store.heartbeats().ledgerStoredUntil(route).filter(now::isAfter).isPresent()) {
      if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
        throw new RowsException(
            "a router has not stored its ledger up to when the rows were read, so they may show work in flight; the store is slow, or a router has just died");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Whether the ledger has counted messages since then without recording their keys. */
  boolean sampledSince(long time) {
    AtomicBoolean sampled = new AtomicBoolean();
    forEach(
        Instant.ofEpochMilli(time),
        0,
        entry -> {
          if (entry.kind() == BlockEntry.Kind.UNTRACKED && entry.time() >= time) {
            sampled.set(true);
          }
        });
    return sampled.get();
  }

  /** The entries of the blocks that reach {@code from} and were stored after that block. */
  void forEach(Instant from, long afterBlock, Consumer<BlockEntry> each) {
    for (EvidenceTable.Page page :
        store.evidence().select(route, from, EvidenceScan.FOREVER, afterBlock).pages()) {
      for (BlockReader block : store.evidence().read(page)) {
        block.forEach(each);
      }
    }
  }
}
