package dev.turnout.rows.history;

import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.values.GeneratedValues;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/**
 * Estimates when a side wrote a row, from its timestamps or else its auto-increment id. Both are
 * compared with those of the paired rows, which show how far off the side's clock or zone is.
 */
final class RowAgeEstimator {
  /** A row's age relative to the recent messages ("them" below), oldest first. */
  enum Age {
    /** Last written before them. */
    UNCHANGED,
    /** Created before them, and perhaps changed since. */
    CREATED_BEFORE,
    /** Its id is below that of every paired row. */
    COUNTED_BEFORE,
    /** Written before them, unless its zone is wrong. */
    PERHAPS_BEFORE,
    UNKNOWN,
    /** Written during them, while earlier ones were still being worked on. */
    OVERLAPPING,
    /** Written during them, and perhaps created earlier. */
    RECENT,
    /** Created by them. */
    NEW;

    boolean isRecent() {
      return compareTo(OVERLAPPING) >= 0;
    }
  }

  /**
   * When a side worked on the recent messages, in epoch milliseconds.
   *
   * @param start when the first was routed
   * @param alone when the side's known work on earlier messages ended
   * @param end when the last was reported
   */
  record Work(long start, long alone, long end) {}

  /** A row's last write and creation in epoch milliseconds, and its id. Each may be NONE. */
  record Stamp(long time, long created, long id) {
    static final int BYTES = 3 * Long.BYTES;
    static final Stamp UNKNOWN = new Stamp(NONE, NONE, NONE);
    static final Comparator<Stamp> OLDEST_FIRST =
        Comparator.comparingLong(Stamp::time).thenComparingLong(Stamp::id);

    static Stamp read(ByteBuffer in) {
      return new Stamp(in.getLong(), in.getLong(), in.getLong());
    }

    ByteBuffer write(ByteBuffer out) {
      return out.putLong(time).putLong(created).putLong(id);
    }
  }

  private static final long NONE = Long.MIN_VALUE;
  private static final long WIDEST_ZONE_MILLIS = Duration.ofHours(14).toMillis();
  private static final long LEAST_EPOCH_SECONDS = 1_000_000_000;

  /** Columns and logs often hold whole seconds. */
  private static final long SLACK_MILLIS = 2000;

  private final ColumnLayout layout;
  private final List<SourceColumn> times;
  private final List<SourceColumn> creations;
  private final List<SourceColumn> ids;
  private final boolean timesUpdates;
  private final boolean ofLegacy;
  private final Work work;
  private final boolean pairsAreRecent;
  private final LongSummaryStatistics pairedTimes = new LongSummaryStatistics();
  private final LongSummaryStatistics pairedIds = new LongSummaryStatistics();

  /** {@code pairsAreRecent} is true if only the recent messages' rows can have a partner. */
  RowAgeEstimator(
      ColumnLayout layout,
      boolean ofLegacy,
      List<SourceColumn> all,
      Work work,
      boolean pairsAreRecent) {
    this.layout = layout;
    this.ofLegacy = ofLegacy;
    this.work = work;
    this.pairsAreRecent = pairsAreRecent;
    times = all.stream().filter(column -> GeneratedValues.isTimeOfWriting(column.name())).toList();
    creations =
        times.stream().filter(time -> GeneratedValues.isTimeOfCreation(time.name())).toList();
    timesUpdates = times.stream().anyMatch(column -> GeneratedValues.isTimeOfUpdate(column.name()));
    ids =
        all.stream()
            .filter(column -> column.name().equalsIgnoreCase("id"))
            .filter(column -> !column.equals(layout.routeKey().column(ofLegacy)))
            .toList();
  }

  boolean hasTimes() {
    return !times.isEmpty();
  }

  /** The side's columns of the layout, then those that {@link #stamp} needs. */
  List<SourceColumn> columns() {
    return Stream.of(layout.columns(ofLegacy), times, ids).flatMap(List::stream).toList();
  }

  Stamp stamp(PackedRow row) {
    int field = layout.read().size();
    long time = NONE;
    long created = NONE;
    for (SourceColumn column : times) {
      long millis = millis(row.value(field++, column));
      time = Math.max(time, millis);
      created = creations.contains(column) ? millis : created;
    }
    return new Stamp(time, created, ids.isEmpty() ? NONE : whole(row.value(field, ids.get(0))));
  }

  /** Adds a row that has a partner. Call it for all of them before asking for any age. */
  void paired(Stamp stamp) {
    if (stamp.time() != NONE) {
      pairedTimes.accept(stamp.time());
    }
    if (stamp.id() != NONE) {
      pairedIds.accept(stamp.id());
    }
  }

  Age of(Stamp stamp) {
    boolean unpaired = pairedTimes.getCount() == 0;
    // Where no paired row is recent, the job does not set these times.
    if (stamp.time() != NONE
        && (unpaired || pairedTimes.getMax() >= work.start() - WIDEST_ZONE_MILLIS)) {
      long earliest = unpaired ? work.start() - WIDEST_ZONE_MILLIS : earliestStart();
      long likely = unpaired ? work.start() + WIDEST_ZONE_MILLIS : likelyStart();
      if (stamp.time() < earliest - SLACK_MILLIS) {
        return timesUpdates ? Age.UNCHANGED : Age.CREATED_BEFORE;
      } else if (stamp.time() >= likely - SLACK_MILLIS) {
        // A message from an earlier backlog may have created the row.
        long overlap = work.alone() - work.start();
        long createdFrom = overlap > 0 ? likely + overlap + SLACK_MILLIS : likely - SLACK_MILLIS;
        if (stamp.time() < createdFrom) {
          return Age.OVERLAPPING;
        }
        return stamp.created() >= createdFrom ? Age.NEW : Age.RECENT;
      } else if (unpaired && stamp.time() < work.start() - SLACK_MILLIS) {
        return Age.PERHAPS_BEFORE;
      }
    }
    // A higher id proves nothing, since the paired rows may be old ones that were updated.
    return stamp.id() != NONE && pairedIds.getCount() > 0 && stamp.id() < pairedIds.getMin()
        ? Age.COUNTED_BEFORE
        : Age.UNKNOWN;
  }

  /** When the work began by the side's clock, if the newest paired row was its last write. */
  private long startByPairs() {
    return pairedTimes.getMax() - (work.end() - work.start());
  }

  /** The earliest possible start. One row updated later must not make the clock seem ahead. */
  private long earliestStart() {
    long byOldestPair = pairedTimes.getMin() - (work.end() - work.start());
    return Math.min(startByPairs(), Math.max(work.start(), byOldestPair));
  }

  /** The ledger's start holds unless the paired rows show that the side's clock is off. */
  private long likelyStart() {
    if (startByPairs() > work.start() + SLACK_MILLIS) {
      return Math.max(startByPairs(), pairedTimes.getMin());
    }
    return pairsAreRecent
        ? Math.max(startByPairs(), Math.min(pairedTimes.getMin(), work.start()))
        : work.start();
  }

  /** A time, or a number of seconds or milliseconds since 1970. */
  private static long millis(Value value) {
    Value.Time time = ValueParser.time(value);
    if (time != null) {
      return time.at().toEpochMilli();
    }
    long number = whole(value);
    if (number < LEAST_EPOCH_SECONDS || number >= 10_000 * LEAST_EPOCH_SECONDS) {
      return NONE;
    }
    return number < 1000 * LEAST_EPOCH_SECONDS ? 1000 * number : number;
  }

  private static long whole(Value value) {
    BigDecimal number = ValueParser.anyNumber(value);
    return number == null || number.precision() - number.scale() > 18 ? NONE : number.longValue();
  }
}
