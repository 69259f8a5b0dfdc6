package dev.turnout.comparator.evidence;

import dev.turnout.store.blocks.AttemptResult;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Records when one side's messages failed for good, per route and job type, to find outages. Sides
 * that work at different speeds meet one outage on different messages. Retries are not failures.
 */
public final class OutageDetector {
  /** Passed in place of a job type to mean the whole route. */
  static final String ROUTE = "";

  private static final int MOST_TYPES = 30;
  private static final long SLOT_MILLIS = 20_000;
  private static final int SLOTS = 45;

  /** How many slots are searched for the nearest outcomes, and for a raised failure rate. */
  private static final int WIDEST_SLOTS = 120;

  private static final int TROUBLE_SLOTS = 12;
  private static final int FEWEST = 3;

  /** A run of failures is an outage only if the usual rate makes it less likely than this. */
  private static final double BY_CHANCE = 1e-3;

  /**
   * A side's state just before or after a moment. At an outage's start or end, all three are true.
   *
   * @param down nearly everything failed
   * @param troubled clearly more failed than usual
   * @param up most succeeded
   */
  record Health(boolean down, boolean troubled, boolean up) {}

  private record Moment(String jobType, long slot) {}

  /** By job type and quarter of an hour: each slot's final outcomes, and then its failures. */
  private final Map<String, Map<Long, int[]>> counts = new HashMap<>();

  private final Map<String, Double> usual = new HashMap<>();
  private final Map<Moment, Health> health = new HashMap<>();
  private long lastAt = Long.MIN_VALUE;
  private boolean lastWasBad;

  /** Caches the current quarter's counts by job type, since most outcomes fall in it. */
  private final Map<String, int[]> open = new HashMap<>();

  private long openQuarter;

  void add(String jobType, long time, AttemptResult result) {
    lastWasBad = time >= lastAt ? result != AttemptResult.SUCCESS : lastWasBad;
    lastAt = Math.max(lastAt, time);
    if (result == AttemptResult.RETRY) {
      return;
    }
    if (!usual.isEmpty()) {
      usual.clear();
      health.clear();
    }
    boolean bad = result == AttemptResult.FAILED;
    long slot = time / SLOT_MILLIS;
    if (slot / SLOTS != openQuarter) {
      openQuarter = slot / SLOTS;
      open.clear();
    }
    count(ROUTE, (int) (slot % SLOTS), bad);
    if (counts.size() <= MOST_TYPES || counts.containsKey(jobType)) {
      count(jobType, (int) (slot % SLOTS), bad);
    }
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

  /** When the side's latest attempt ended. */
  public long lastAt() {
    return lastAt;
  }

  boolean lastWasBad() {
    return lastWasBad;
  }

  /** The job type if its outcomes are counted apart, and else the route. */
  String scopeOf(String jobType) {
    return counts.containsKey(jobType) ? jobType : ROUTE;
  }

  Health at(String jobType, long time) {
    return health.computeIfAbsent(new Moment(jobType, time / SLOT_MILLIS), this::examine);
  }

  private Health examine(Moment moment) {
    double usual = usual(moment.jobType());
    double run = Math.max(FEWEST, Math.log(BY_CHANCE) / Math.log(Math.min(usual, 0.999)));
    List<FailureCount> beside = List.of(next(moment, -1, run), next(moment, 1, run));
    return new Health(
        beside.stream()
            .anyMatch(near -> near.all() >= run && near.badRate() >= FailureCount.HARDLY_WORKS),
        isRaised(moment, -1, usual) || isRaised(moment, 1, usual),
        beside.stream().anyMatch(near -> near.all() > 0 && near.badRate() < 0.5));
  }

  /** Adds up neighbouring slots until they hold that many outcomes. Skips its own, mixed, slot. */
  private FailureCount next(Moment from, int direction, double outcomes) {
    FailureCount near = FailureCount.NONE;
    for (int i = 1; i <= WIDEST_SLOTS && near.all() < outcomes; i++) {
      near = near.plus(in(from.jobType(), from.slot() + (long) direction * i));
    }
    return near;
  }

  private boolean isRaised(Moment from, int direction, double usual) {
    FailureCount near = FailureCount.NONE;
    for (int i = 0; i < TROUBLE_SLOTS; i++) {
      near = near.plus(in(from.jobType(), from.slot() + (long) direction * i));
      if (near.isWellAbove(usual)) {
        return true;
      }
    }
    return false;
  }

  /** The next few outcomes after that time, as far as they are known. */
  FailureCount after(String jobType, long time) {
    return next(new Moment(jobType, time / SLOT_MILLIS), 1, FEWEST);
  }

  /** How long the next few outcomes may take, going by the last few. Zero once they have come. */
  long untilNextFew(String jobType, long time) {
    int slots = 0;
    for (double outcomes = 0; slots < WIDEST_SLOTS && outcomes <= FEWEST; slots++) {
      outcomes += in(jobType, time / SLOT_MILLIS - slots).all();
    }
    return after(jobType, time).all() >= FEWEST ? 0 : 2 * SLOT_MILLIS * slots;
  }

  /** The route's failures between two times, rounded out to whole slots. */
  public double failures(long from, long to) {
    return LongStream.rangeClosed(from / SLOT_MILLIS, to / SLOT_MILLIS)
        .mapToDouble(slot -> in(ROUTE, slot).bad())
        .sum();
  }

  /** Whether nearly everything has failed so far, so that all of it may be one outage. */
  boolean hasHardlyWorked() {
    return usual(ROUTE) >= FailureCount.HARDLY_WORKS;
  }

  private FailureCount in(String jobType, long slot) {
    int[] quarter = counts.getOrDefault(jobType, Map.of()).get(slot / SLOTS);
    return quarter == null ? FailureCount.NONE : in(quarter, (int) (slot % SLOTS));
  }

  private static FailureCount in(int[] quarter, int slot) {
    return new FailureCount(quarter[slot], quarter[SLOTS + slot]);
  }

  /** The failure rate at which a side with that usual rate counts as in an outage. */
  static double threshold(double usual) {
    return Math.max(2 * usual, usual + 0.2);
  }

  private double usual(String jobType) {
    return usual.computeIfAbsent(jobType, type -> outsideOutages(minuteCounts(type)));
  }

  private static double outsideOutages(List<FailureCount> minuteCounts) {
    double outage = threshold(FailureCount.usualRate(minuteCounts, 0.25));
    double median = FailureCount.usualRate(minuteCounts, 0.5);
    return minuteCounts.stream()
        .filter(sum -> sum.badRate() < outage && !sum.isWellAbove(median))
        .reduce(FailureCount.NONE, FailureCount::plus)
        .badRate();
  }

  /** Groups whole minutes until each has enough outcomes for a rate. Too few make one group. */
  private List<FailureCount> minuteCounts(String jobType) {
    List<FailureCount> minuteCounts = new ArrayList<>();
    FailureCount sum = FailureCount.NONE;
    for (int[] quarter : new TreeMap<>(counts.getOrDefault(jobType, Map.of())).values()) {
      for (int slot = 0; slot < SLOTS; slot++) {
        sum = sum.plus(in(quarter, slot));
        if (sum.all() >= FailureCount.ENOUGH && slot % 3 == 2) {
          minuteCounts.add(sum);
          sum = FailureCount.NONE;
        }
      }
    }
    return minuteCounts.isEmpty() ? List.of(sum) : minuteCounts;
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
