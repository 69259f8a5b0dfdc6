package dev.turnout.comparator.evidence;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Counts of {@link Event events} among some messages. Most are kept by group of keys, which shows
 * whether many keys or a few busy ones are behind them.
 */
public final class Bin {
  public static final int GROUPS = 16;

  private static final double[] NONE = {};

  private final Map<String, double[]> counts = new HashMap<>();

  /** The group of a key's hash. */
  public static int groupOf(long key) {
    return (int) (key >>> 24) & (GROUPS - 1);
  }

  public void add(String event, int slot, double amount) {
    room(event, slot + 1)[slot] += amount;
  }

  public Bin add(Bin other, double factor) {
    other.counts.forEach(
        (event, theirs) -> {
          double[] own = room(event, theirs.length);
          for (int slot = 0; slot < theirs.length; slot++) {
            own[slot] += factor * theirs[slot];
          }
        });
    return this;
  }

  public Bin copy() {
    return new Bin().add(this, 1);
  }

  private double[] room(String event, int slots) {
    double[] own = counts.getOrDefault(event, NONE);
    if (own.length < slots) {
      own = Arrays.copyOf(own, slots == 1 ? 1 : Math.max(slots, GROUPS));
      counts.put(event, own);
    }
    return own;
  }

  /** Slots past its end are zero. The caller must not change it. */
  public double[] slots(String event) {
    return counts.getOrDefault(event, NONE);
  }

  public double count(String event, int slot) {
    double[] slots = slots(event);
    return slot < slots.length ? slots[slot] : 0;
  }

  public double total(String event) {
    double sum = 0;
    for (double count : slots(event)) {
      sum += count;
    }
    return sum;
  }

  public double unfinished() {
    return total(Event.SILENT) + total(Event.RETRYING);
  }

  public Set<String> events() {
    return Collections.unmodifiableSet(counts.keySet());
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(counts.size());
    for (Map.Entry<String, double[]> event : counts.entrySet()) {
      out.writeUTF(event.getKey());
      out.writeByte(event.getValue().length);
      for (double count : event.getValue()) {
        out.writeDouble(count);
      }
    }
  }

  static Bin read(DataInput in) throws IOException {
    Bin bin = new Bin();
    for (int left = in.readInt(); left > 0; left--) {
      String event = in.readUTF().intern();
      double[] slots = new double[in.readUnsignedByte()];
      for (int slot = 0; slot < slots.length; slot++) {
        slots[slot] = in.readDouble();
      }
      bin.counts.put(event, slots);
    }
    return bin;
  }
}
