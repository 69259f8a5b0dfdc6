package dev.turnout.comparator.guard;

import dev.turnout.comparator.evidence.MessageSummary;
import dev.turnout.store.Entry;
import dev.turnout.store.Result;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message that the guard keeps in memory, because more evidence about it may still arrive. */
final class Held {
  /** The estimated size of this object and its summary, without the entries. */
  private static final int OVERHEAD_BYTES = 500;

  private static final int MOST_ATTEMPTS = 64;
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

  Held(int level, boolean routed, int stratum, int power) {
    this.power = power;
    this.level = level;
    this.routed = routed;
    this.stratum = stratum;
  }

  int weight() {
    return 1 << Math.min(power, Integer.SIZE - 2);
  }

  /** Ignores duplicate outcomes, and caps the entries so that a reused id cannot fill memory. */
  void add(Entry entry, long arrivedAt) {
    boolean outcome = entry.kind() == Entry.Kind.OUTCOME;
    List<Entry> known = entries();
    if (known.size()
        >= (outcome && entry.result() == Result.RETRY ? MOST_ATTEMPTS : MOST_ENTRIES)) {
      return;
    }
    for (Entry other : known) {
      if (outcome
          && other.kind() == Entry.Kind.OUTCOME
          && other.side() == entry.side()
          && other.fingerprint() == entry.fingerprint()) {
        return;
      }
    }
    int end = bytes.length;
    bytes = Arrays.copyOf(bytes, end + entry.length());
    entry.copyTo(Entry.wrap(bytes).position(end));
    touchedAt = Math.max(touchedAt, arrivedAt);
    summary = null;
  }

  List<Entry> entries() {
    List<Entry> entries = new ArrayList<>(4);
    ByteBuffer buffer = Entry.wrap(bytes);
    for (int at = 0; at < bytes.length; at += entries.get(entries.size() - 1).length()) {
      entries.add(new Entry().moveTo(buffer, at));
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

  static Held read(DataInput in) throws IOException {
    Held held = new Held(in.readByte(), in.readBoolean(), in.readInt(), in.readByte());
    held.touchedAt = in.readLong();
    held.inCensus = in.readBoolean();
    held.firstOfKey = in.readBoolean();
    held.inProneKeys = in.readBoolean();
    held.names = new long[in.readInt()];
    for (int i = 0; i < held.names.length; i++) {
      held.names[i] = in.readLong();
    }
    held.bytes = new byte[in.readInt()];
    in.readFully(held.bytes);
    return held;
  }
}
