package dev.turnout.comparator.evidence;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.summary.MessageResult;
import dev.turnout.messages.Side;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out which version one side runs from its outcomes, which may arrive out of order. */
public final class VersionHistory {
  /**
   * The version whose evidence counts.
   *
   * @param name empty when the side reports none
   * @param since earlier outcomes belong to another version
   * @param noticedAt the same moment by the store's clock
   * @param returned whether it had also run before the version that it replaced
   * @param beside other versions that are still running
   */
  public record Present(
      String name, long since, long noticedAt, boolean returned, List<String> beside) {
    static final Present UNNAMED =
        new Present("", Long.MIN_VALUE, Long.MIN_VALUE, false, List.of());

    /** Whether an earlier version's evidence has to be left out. */
    public boolean replacedAnother() {
      return since != Long.MIN_VALUE;
    }

    /** Whether a result counts. An old version's does while it runs live, as it does real harm. */
    public boolean includes(MessageResult attempted) {
      boolean own = attempted.version().equals(name);
      boolean another = !own && !name.isEmpty() && !attempted.version().isEmpty();
      if (another && attempted.side() == Side.SHADOW) {
        return false;
      }
      return !replacedAnother()
          || (own && !returned)
          || attempted.reportedAt() >= since
          || attempted.heardAt() > noticedAt + CLOCK_SLACK;
    }
  }

  /** The most that a consumer's clock is assumed to be behind. */
  static final long CLOCK_SLACK = 60_000;

  /** With fewer outcomes than this, a version does not replace one that is still running. */
  private static final int ESTABLISHED = 5;

  /** With more versions running at once, the field holds something else, such as a host name. */
  private static final int MOST_AT_ONCE = 20;

  private static final int MOST_KEPT = 200;
  private static final int MOST_RUNS = 5000;

  /** A stretch in which a version reported with no long pause. */
  private static final class Run {
    private final long first;
    private final long firstArrival;
    private long last;

    Run(long first, long firstArrival, long last) {
      this.first = first;
      this.firstArrival = firstArrival;
      this.last = last;
    }
  }

  private final long pause;
  private final Map<String, TreeMap<Long, Run>> runs = new HashMap<>();
  private final Map<String, Integer> outcomes = new HashMap<>();
  private long firstUnnamed = Long.MAX_VALUE;
  private long lastUnnamed = Long.MIN_VALUE;
  private @Nullable Present present;

  /** A version has ended once others have reported for {@code pause} without it. */
  VersionHistory(Duration pause) {
    this.pause = Math.max(1000, pause.toMillis());
  }

  void add(String version, long time, long arrivedAt) {
    present = null;
    if (version.isEmpty()) {
      firstUnnamed = Math.min(firstUnnamed, time);
      lastUnnamed = Math.max(lastUnnamed, time);
      return;
    }
    if (runs.size() >= MOST_KEPT && !runs.containsKey(version)) {
      runs.remove(Collections.min(runs.keySet(), Comparator.comparingLong(this::last)));
      outcomes.keySet().retainAll(runs.keySet());
    }
    outcomes.merge(version, 1, (before, one) -> Math.min(ESTABLISHED, before + one));
    TreeMap<Long, Run> own = runs.computeIfAbsent(version, added -> new TreeMap<>());
    Map.Entry<Long, Run> before = own.floorEntry(time);
    if (before != null && time <= before.getValue().last + pause) {
      before.getValue().last = Math.max(before.getValue().last, time);
      return;
    }
    Map.Entry<Long, Run> after = own.ceilingEntry(time);
    Run run = new Run(time, arrivedAt, time);
    if (after != null && after.getKey() <= time + pause) {
      run.last = after.getValue().last;
      own.remove(after.getKey());
    }
    own.put(time, run);
    if (own.size() > MOST_RUNS) {
      Run second = requireNonNull(own.remove(own.higherKey(own.firstKey())));
      own.firstEntry().getValue().last = second.last;
    }
  }

  public Present present() {
    if (present == null) {
      present = runs.isEmpty() ? Present.UNNAMED : find();
    }
    return present;
  }

  /** Picks the running version that appeared last, so that a leftover worker displaces nothing. */
  private Present find() {
    long newest = runs.keySet().stream().mapToLong(this::last).max().orElseThrow();
    List<String> atWork =
        runs.keySet().stream().filter(name -> last(name) >= newest - pause).sorted().toList();
    if (atWork.size() > MOST_AT_ONCE) {
      return new Present("", Long.MIN_VALUE, Long.MIN_VALUE, false, atWork);
    }
    String name =
        Collections.max(
            atWork,
            Comparator.comparing(this::isEstablished)
                .thenComparingLong(this::first)
                .thenComparingLong(this::last));
    Run start = start(name);
    List<String> beside =
        new ArrayList<>(
            atWork.stream()
                .filter(other -> !other.equals(name) && last(other) > start.first)
                .toList());
    if (lastUnnamed > newest + pause) {
      beside.add("a release that names no version");
    }
    long since = start.first;
    boolean replaced = firstUnnamed < since || since > first(name);
    for (String other : runs.keySet()) {
      replaced |=
          first(other) < first(name) || (first(other) == first(name) && !other.equals(name));
      // The other version was rolled back, while this one ran throughout or came back at once.
      if (!atWork.contains(other) && isEstablished(other) && first(other) > first(name)) {
        since = Math.max(since, last(other) + 1);
        replaced = true;
      }
    }
    return replaced
        ? new Present(
            name, since, start.firstArrival + (since - start.first), since > first(name), beside)
        : new Present(name, Long.MIN_VALUE, Long.MIN_VALUE, false, beside);
  }

  private boolean isEstablished(String name) {
    return outcomes.getOrDefault(name, 0) >= ESTABLISHED;
  }

  /** The version's first run after the last pause in which another version reported. */
  private Run start(String name) {
    Run start = null;
    for (Run run : requireNonNull(runs.get(name)).descendingMap().values()) {
      if (start != null && othersBetween(name, run.last, start.first)) {
        break;
      }
      start = run;
    }
    return requireNonNull(start);
  }

  private boolean othersBetween(String name, long from, long to) {
    return runs.entrySet().stream()
        .filter(other -> !other.getKey().equals(name))
        .flatMap(other -> Stream.ofNullable(other.getValue().lowerEntry(to)))
        .anyMatch(run -> run.getValue().last > from);
  }

  private long first(String name) {
    return requireNonNull(runs.get(name)).firstKey();
  }

  private long last(String name) {
    return requireNonNull(runs.get(name)).lastEntry().getValue().last;
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(firstUnnamed);
    out.writeLong(lastUnnamed);
    out.writeInt(runs.values().stream().mapToInt(Map::size).sum());
    for (Map.Entry<String, TreeMap<Long, Run>> version : runs.entrySet()) {
      for (Run run : version.getValue().values()) {
        out.writeUTF(version.getKey());
        out.writeByte(outcomes.getOrDefault(version.getKey(), 0));
        out.writeLong(run.first);
        out.writeLong(run.firstArrival);
        out.writeLong(run.last);
      }
    }
  }

  void read(DataInput in) throws IOException {
    firstUnnamed = in.readLong();
    lastUnnamed = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readUTF();
      outcomes.put(name, (int) in.readByte());
      TreeMap<Long, Run> own = runs.computeIfAbsent(name, added -> new TreeMap<>());
      Run run = new Run(in.readLong(), in.readLong(), in.readLong());
      own.put(run.first, run);
    }
  }
}
