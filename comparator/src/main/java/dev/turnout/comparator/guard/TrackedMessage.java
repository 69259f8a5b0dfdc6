package dev.turnout.comparator.guard;

import dev.turnout.comparator.evidence.summary.MessageSummary;
import dev.turnout.comparator.evidence.summary.ResultReader;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message that the guard keeps in memory, because more evidence about it may still arrive. */
final class TrackedMessage {
  /** The estimated size of this object and its summary, without the entries. */
  private static final int OVERHEAD_BYTES = 500;

  private static final int MOST_ENTRIES = 256;

  /** The message stays in any sample that keeps at least one message in 2^level. */
  final int level;

  final boolean routed;
  final int stratum;

  /** In the sample, the message stands for 2^power messages. */
  int power;

  long touchedAt;
  boolean inCensus;
  boolean firstOfKey;
  boolean inProneKeys;
  long[] names = {};
  boolean dropped;

  /** A cache, cleared whenever an entry is added. */
  @Nullable MessageSummary summary;

  private byte[] bytes = {};

  TrackedMessage(int level, boolean routed, int stratum, int power) {
    this.power = power;
    this.level = level;
    this.routed = routed;
    this.stratum = stratum;
  }

  int weight() {
    return 1 << Math.min(power, Integer.SIZE - 2);
  }

  /** Ignores duplicate outcomes, and caps the entries so that a reused id cannot fill memory. */
  void add(BlockEntry entry, long arrivedAt) {
    boolean outcome = entry.kind() == BlockEntry.Kind.OUTCOME;
    List<BlockEntry> known = entries();
    if (known.size()
        >= (outcome && entry.result() == AttemptResult.RETRY
            ? ResultReader.MOST_KEPT_ATTEMPTS
            : MOST_ENTRIES)) {
      return;
    }
    for (BlockEntry other : known) {
      if ((outcome || entry.kind() == BlockEntry.Kind.CALL)
          && other.kind() == entry.kind()
          && other.side() == entry.side()
          && other.fingerprint() == entry.fingerprint()) {
        return;
      }
    }
    int end = bytes.length;
    bytes = Arrays.copyOf(bytes, end + entry.length());
    entry.copyTo(BlockEntry.wrap(bytes).position(end));
    touchedAt = Math.max(touchedAt, arrivedAt);
    summary = null;
  }

  void replaceEntries(byte[] entries) {
    bytes = entries;
    summary = null;
  }

  List<BlockEntry> entries() {
    List<BlockEntry> entries = new ArrayList<>(4);
    ByteBuffer buffer = BlockEntry.wrap(bytes);
    for (int at = 0; at < bytes.length; at += entries.get(entries.size() - 1).length()) {
      entries.add(new BlockEntry().moveTo(buffer, at));
    }
    return entries;
  }

  /** The approximate bytes that it takes in memory. */
  int size() {
    return OVERHEAD_BYTES + bytes.length;
  }

  void write(DataOutput out) throws IOException {
    out.writeByte(level);
    out.writeBoolean(routed);
    out.writeInt(stratum);
    out.writeByte(power);
    out.writeLong(touchedAt);
    out.writeBoolean(inCensus);
    out.writeBoolean(firstOfKey);
    out.writeBoolean(inProneKeys);
    out.writeInt(names.length);
    for (long name : names) {
      out.writeLong(name);
    }
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static TrackedMessage read(DataInput in) throws IOException {
    TrackedMessage tracked =
        new TrackedMessage(in.readByte(), in.readBoolean(), in.readInt(), in.readByte());
    tracked.touchedAt = in.readLong();
    tracked.inCensus = in.readBoolean();
    tracked.firstOfKey = in.readBoolean();
    tracked.inProneKeys = in.readBoolean();
    tracked.names = new long[in.readInt()];
    for (int i = 0; i < tracked.names.length; i++) {
      tracked.names[i] = in.readLong();
    }
    tracked.bytes = new byte[in.readInt()];
    in.readFully(tracked.bytes);
    return tracked;
  }
}
