package dev.turnout.comparator.evidence;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

  /** A few seconds of failures are lost in the reach, so this many in less time count too. */
  private static final int FEWEST_IN_A_SPIKE = 8;

  private static final double HARDLY_WORKS = 0.9;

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
    double usual = usual(jobType);
    Spell near = Spell.NONE;
    for (int i = 0;
        i < WIDEST_SLOTS && (i * SLOT_MILLIS < REACH_MILLIS || near.all() < FEWEST_ATTEMPTS);
        i++) {
      near = near.plus(in(jobType, from + (long) direction * i));
      if (near.bad() >= FEWEST_IN_A_SPIKE
          && near.badRate() >= Math.min(threshold(usual), 10 * usual + 0.02)) {
        return true;
      }
    }
    return near.bad() >= FEWEST_BAD && near.badRate() >= threshold(usual);
  }

  /** Whether too few attempts have ended since that time to show an outage that began then. */
  boolean hasFewSince(long time) {
    double attempts = 0;
    for (int i = 1; i < WIDEST_SLOTS && attempts < FEWEST_ATTEMPTS; i++) {
      attempts += in(ROUTE, time / SLOT_MILLIS + i).all();
    }
    return attempts < FEWEST_ATTEMPTS;
  }

  /** Whether all that is known of the side may be one outage. */
  boolean hasHardlyWorked() {
    return usual(ROUTE) >= HARDLY_WORKS;
  }

  private Spell in(String jobType, long slot) {
    int[] quarter = counts.getOrDefault(jobType, Map.of()).get(slot / SLOTS);
    return quarter == null ? Spell.NONE : in(quarter, (int) (slot % SLOTS));
  }

  private static Spell in(int[] quarter, int slot) {
    return new Spell(quarter[slot], quarter[SLOTS + slot]);
  }

  /** The rate of bad attempts from which a side is in an outage. */
  static double threshold(double usual) {
    return Math.max(2 * usual, usual + 0.2);
  }

  private double usual(String jobType) {
    return usual.computeIfAbsent(jobType, type -> outsideOutages(spells(type)));
  }

  private static double outsideOutages(List<Spell> spells) {
    double outage = threshold(Spell.usualRate(spells, 0.25));
    return spells.stream()
        .filter(spell -> spell.badRate() < outage)
        .reduce(Spell.NONE, Spell::plus)
        .badRate();
  }

  /** Whole minutes with enough attempts for a rate, or all as one if there are none. */
  private List<Spell> spells(String jobType) {
    List<Spell> spells = new ArrayList<>();
    Spell spell = Spell.NONE;
    for (int[] quarter : new TreeMap<>(counts.getOrDefault(jobType, Map.of())).values()) {
      for (int slot = 0; slot < SLOTS; slot++) {
        spell = spell.plus(in(quarter, slot));
        if (spell.all() >= Spell.ENOUGH && slot % 3 == 2) {
          spells.add(spell);
          spell = Spell.NONE;
        }
      }
    }
    return spells.isEmpty() ? List.of(spell) : spells;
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
