package dev.turnout.shadowwriter;

import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.MessageCount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Buffers one route's ledger entries and exact counts. Its lock covers no I/O. */
@SuppressWarnings("EnumOrdinal") // Counting in arrays keeps the router's hot path cheap.
final class RouteLedger {
  /** {@code bytes} is the sum of what {@link #record} returned. */
  record Taken(List<Block> blocks, List<MessageCount> counts, long bytes) {}

  private static final Side[] SIDES = Side.values();
  private static final Reason[] REASONS = Reason.values();
  private static final long UNTRACKED_SPAN_MILLIS = 60_000;

  private final BlockWriter blocks = new BlockWriter();
  private final long[][] routed = new long[SIDES.length][REASONS.length];
  private final long[] untracked = new long[SIDES.length];
  private final Map<String, Long> skipped = new HashMap<>();
  private long untrackedSince;
  private long lastAt;
  private long bytes;

  /** Adds the messages, and returns the bytes of memory that they take. */
  synchronized long record(long at, List<RoutedMessage> messages, int sampleBits) {
    long before = blocks.sizeBytes();
    if (at - untrackedSince > UNTRACKED_SPAN_MILLIS) {
      writeUntracked();
      untrackedSince = at;
    }
    lastAt = at;
    for (RoutedMessage message : messages) {
      routed[message.side().ordinal()][message.reason().ordinal()]++;
      if (sampleBits == 0 || sampled(message.job().key(), sampleBits)) {
        blocks.message(BlockEntry.Kind.ROUTED, at, message);
      } else {
        untracked[message.side().ordinal()]++;
      }
    }
    long added = blocks.sizeBytes() - before;
    bytes += added;
    return added;
  }

  synchronized void skipped(String cause, long copies) {
    skipped.merge(cause, copies, Long::sum);
  }

  synchronized Taken take(long now) {
    writeUntracked();
    List<MessageCount> counts = new ArrayList<>();
    for (Side side : SIDES) {
      long[] byReason = routed[side.ordinal()];
      for (Reason reason : REASONS) {
        if (byReason[reason.ordinal()] > 0) {
          counts.add(new MessageCount(side, reason.label(), false, byReason[reason.ordinal()]));
        }
      }
      Arrays.fill(byReason, 0);
    }
    skipped.forEach(
        (cause, copies) -> {
          counts.add(new MessageCount(Side.SHADOW, cause, true, copies));
          blocks.count(BlockEntry.Kind.SKIPPED, Side.SHADOW, now, cause, copies);
        });
    skipped.clear();
    Taken taken = new Taken(blocks.drain(), counts, bytes);
    bytes = 0;
    return taken;
  }

  private void writeUntracked() {
    for (Side side : SIDES) {
      if (untracked[side.ordinal()] > 0) {
        blocks.count(BlockEntry.Kind.UNTRACKED, side, lastAt, null, untracked[side.ordinal()]);
      }
    }
    Arrays.fill(untracked, 0);
  }

  /** Samples by a different hash than the bucket's, so that the sample favours no side. */
  private static boolean sampled(@Nullable String key, int bits) {
    return key != null
        && bits < Long.SIZE
        && Long.numberOfLeadingZeros(BlockEntry.HASHER.hashCharsToLong(key)) >= bits;
  }
}
