package dev.turnout.comparator.tally;

import dev.turnout.store.blocks.BlockEntry;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Matches reclaimed messages that have no id of their own to their ledger entries for the
 * candidate. Each queue gave them a different id, so only the key can match them.
 */
final class ReclaimsWithoutId {
  private final LongStream.Builder added = LongStream.builder();
  private final BitSet taken = new BitSet();
  private long @Nullable [] keys;

  /** Call it for every reclaimed message before the first {@link #take}. */
  void add(BlockEntry reclaimed) {
    added.add(reclaimed.hash(BlockEntry.Text.KEY));
  }

  /** Uses up one reclaim with the key of this unfinished message. Returns false if none is left. */
  boolean take(BlockEntry routed) {
    if (routed.has(BlockEntry.Text.ID)) {
      return false;
    }
    if (keys == null) {
      // Hashes are made odd, so that searching for the even number below finds the first equal one.
      keys = added.build().map(key -> key | 1).sorted().toArray();
    }
    long key = routed.hash(BlockEntry.Text.KEY) | 1;
    int next = taken.nextClearBit(-Arrays.binarySearch(keys, key - 1) - 1);
    if (next >= keys.length || keys[next] != key) {
      return false;
    }
    taken.set(next);
    return true;
  }
}
