package dev.turnout.comparator.evidence.bins;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Counters for a set of messages: the fixed ones of {@link BinCounter}, and named ones that depend
 * on the route, such as an {@link OutputThreshold}. Most have a slot for each group of keys, so
 * that a check can tell whether many keys or a few busy ones are behind a count.
 */
@SuppressWarnings("EnumOrdinal") // Every message of a report is counted several times.
public final class Bin {
  public static final int GROUPS = 16;

  private static final double[] NONE = {};
  private static final List<BinCounter> EVENTS = List.of(BinCounter.values());
  private static final Map<String, BinCounter> EVENTS_BY_NAME =
      EVENTS.stream().collect(Collectors.toMap(BinCounter::name, event -> event));

  private final double[][] events = new double[EVENTS.size()][];
  private final Map<String, double[]> named = new HashMap<>();

  public Bin() {
    Arrays.fill(events, NONE);
  }

  /** The group, and so the slot, that a key's hash belongs to. */
  public static int groupOf(long key) {
    return (int) (key >>> 24) & (GROUPS - 1);
  }

  public void add(BinCounter event, int slot, double amount) {
    double[] slots = events[event.ordinal()];
    if (slot >= slots.length) {
      slots = grown(slots, slot + 1);
      events[event.ordinal()] = slots;
    }
    slots[slot] += amount;
  }

  public void add(String name, int slot, double amount) {
    double[] slots = slots(name);
    if (slot >= slots.length) {
      slots = grown(slots, slot + 1);
      named.put(name, slots);
    }
    slots[slot] += amount;
  }

  public Bin add(Bin other, double factor) {
    for (int event = 0; event < events.length; event++) {
      events[event] = sum(events[event], other.events[event], factor);
    }
    other.named.forEach((name, theirs) -> named.put(name, sum(slots(name), theirs, factor)));
    return this;
  }

  private static double[] sum(double[] own, double[] theirs, double factor) {
    double[] sum = own.length < theirs.length ? grown(own, theirs.length) : own;
    for (int slot = 0; slot < theirs.length; slot++) {
      sum[slot] += factor * theirs[slot];
    }
    return sum;
  }

  private static double[] grown(double[] slots, int length) {
    return Arrays.copyOf(slots, length == 1 ? 1 : Math.max(length, GROUPS));
  }

  public Bin copy() {
    return new Bin().add(this, 1);
  }

  /** The array may be short: missing slots are zero. The caller must not change it. */
  public double[] slots(BinCounter event) {
    return events[event.ordinal()];
  }

  public double[] slots(String name) {
    return named.getOrDefault(name, NONE);
  }

  public double count(BinCounter event, int slot) {
    double[] slots = slots(event);
    return slot < slots.length ? slots[slot] : 0;
  }

  public double total(BinCounter event) {
    double sum = 0;
    for (double count : slots(event)) {
      sum += count;
    }
    return sum;
  }

  public double unfinished() {
    return total(BinCounter.SILENT) + total(BinCounter.RETRYING);
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(named.keySet());
  }

  /** All counters by name, which is how a bin is stored. */
  public Map<String, double[]> byName() {
    Map<String, double[]> all = new TreeMap<>(named);
    EVENTS.stream()
        .filter(event -> slots(event).length > 0)
        .forEach(event -> all.put(event.name(), slots(event)));
    return all;
  }

  public static Bin of(Map<String, double[]> byName) {
    Bin bin = new Bin();
    byName.forEach(
        (name, slots) -> {
          BinCounter event = EVENTS_BY_NAME.get(name);
          if (event == null) {
            bin.named.put(name, slots);
          } else {
            bin.events[event.ordinal()] = slots;
          }
        });
    return bin;
  }

  void write(DataOutput out) throws IOException {
    Map<String, double[]> all = byName();
    out.writeInt(all.size());
    for (Map.Entry<String, double[]> counts : all.entrySet()) {
      out.writeUTF(counts.getKey());
      out.writeByte(counts.getValue().length);
      for (double count : counts.getValue()) {
        out.writeDouble(count);
      }
    }
  }

  static Bin read(DataInput in) throws IOException {
    Map<String, double[]> all = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readUTF().intern();
      double[] slots = new double[in.readUnsignedByte()];
      for (int slot = 0; slot < slots.length; slot++) {
        slots[slot] = in.readDouble();
      }
      all.put(name, slots);
    }
    return of(all);
  }
}
