package dev.turnout.comparator.evidence;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * When one side's attempts went wrong far more often than usual, for the route and for each job
 * type. Two sides that work at different paces meet one outage on different messages.
 */
public final class Outages {
  /** How far from a failure the other side's attempts are looked at. */
  static final long REACH_MILLIS = 80_000;

  private static final String ROUTE = "";
  private static final int MOST_TYPES = 30;
  private static final long SLOT_MILLIS = 20_000;
  private static final int SLOTS = 45;
  private static final int WIDEST_SLOTS = 32;
  private static final int FEWEST_ATTEMPTS = 5;
  private static final int FEWEST_BAD = 3;
  private static final int FEWEST_FOR_USUAL = 30;

  /** By job type and quarter of an hour: each slot's attempts, and then each slot's bad ones. */
  private final Map<String, Map<Long, int[]>> counts = new HashMap<>();

  private final Map<String, Double> usual = new HashMap<>();
  private long lastAt = Long.MIN_VALUE;
  private boolean lastWasBad;

  /** Most attempts fall in the same quarter as the one before: the counts of that, by job type. */
  private final Map<String, int[]> open = new HashMap<>();

  private long openQuarter;

  void add(String jobType, long time, boolean bad) {
    if (!usual.isEmpty()) {
      usual.clear();
    }
    long slot = time / SLOT_MILLIS;
    if (slot / SLOTS != openQuarter) {
      openQuarter = slot / SLOTS;
      open.clear();
    }
    count(ROUTE, (int) (slot % SLOTS), bad);
    if (counts.size() <= MOST_TYPES || counts.containsKey(jobType)) {
      count(jobType, (int) (slot % SLOTS), bad);
    }
    lastWasBad = time >= lastAt ? bad : lastWasBad;
    lastAt = Math.max(lastAt, time);
  }

  private void count(String jobType, int slot, boolean bad) {
    int[] quarter = open.get(jobType);
    if (quarter == null) {
      quarter =
          counts
              .computeIfAbsent(jobType, added -> new HashMap<>())
              .computeIfAbsent(openQuarter, added -> new int[2 * SLOTS]);
      open.put(jobType, quarter);
    }
    quarter[slot]++;
    quarter[SLOTS + slot] += bad ? 1 : 0;
  }

  /** When its latest attempt ended. */
  long lastAt() {
    return lastAt;
  }

  boolean lastWasBad() {
    return lastWasBad;
  }

  /** Whether the side was failing just before or just after that time. */
  boolean around(String jobType, long time) {
    long slot = time / SLOT_MILLIS;
    return Stream.of(ROUTE, jobType)
        .anyMatch(type -> isFailing(type, slot, 1) || isFailing(type, slot, -1));
  }

  private boolean isFailing(String jobType, long from, int direction) {
    Map<Long, int[]> quarters = counts.getOrDefault(jobType, Map.of());
    long attempts = 0;
    long bad = 0;
    for (int i = 0;
        i < WIDEST_SLOTS && (i * SLOT_MILLIS < REACH_MILLIS || attempts < FEWEST_ATTEMPTS);
        i++) {
      long slot = from + (long) direction * i;
      int[] quarter = quarters.get(slot / SLOTS);
      attempts += quarter == null ? 0 : quarter[(int) (slot % SLOTS)];
      bad += quarter == null ? 0 : quarter[SLOTS + (int) (slot % SLOTS)];
    }
    return bad >= FEWEST_BAD
        && bad >= attempts * threshold(usual.computeIfAbsent(jobType, type -> usual(quarters)));
  }

  /** The rate of bad attempts from which a side is in an outage. */
  static double threshold(double usual) {
    return Math.max(2 * usual, usual + 0.2);
  }

  /** The lower quartile over time, so that a long outage does not pass for normal. */
  private static double usual(Map<Long, int[]> quarters) {
    DoubleStream.Builder rates = DoubleStream.builder();
    long attempts = 0;
    long bad = 0;
    for (int[] quarter : new TreeMap<>(quarters).values()) {
      for (int slot = 0; slot < SLOTS; slot++) {
        attempts += quarter[slot];
        bad += quarter[SLOTS + slot];
        if (attempts >= FEWEST_FOR_USUAL && slot % 3 == 2) {
          rates.add((double) bad / attempts);
          attempts = 0;
          bad = 0;
        }
      }
    }
    double[] sorted = rates.build().sorted().toArray();
    return sorted.length == 0 ? (double) bad / Math.max(1, attempts) : sorted[sorted.length / 4];
  }

  void forget(long before) {
    open.clear();
    counts
        .values()
        .forEach(
            quarters -> quarters.keySet().removeIf(at -> (at + 1) * SLOTS * SLOT_MILLIS < before));
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(lastAt);
    out.writeBoolean(lastWasBad);
    out.writeInt(counts.values().stream().mapToInt(Map::size).sum());
    for (Map.Entry<String, Map<Long, int[]>> type : counts.entrySet()) {
      for (Map.Entry<Long, int[]> quarter : type.getValue().entrySet()) {
        out.writeUTF(type.getKey());
        out.writeLong(quarter.getKey());
        for (int count : quarter.getValue()) {
          out.writeInt(count);
        }
      }
    }
  }

  void read(DataInput in) throws IOException {
    lastAt = in.readLong();
    lastWasBad = in.readBoolean();
    for (int left = in.readInt(); left > 0; left--) {
      int[] quarter = new int[2 * SLOTS];
      counts.computeIfAbsent(in.readUTF(), added -> new HashMap<>()).put(in.readLong(), quarter);
      for (int i = 0; i < quarter.length; i++) {
        quarter[i] = in.readInt();
      }
    }
  }
}
