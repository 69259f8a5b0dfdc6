package dev.turnout.rows;

import dev.turnout.rows.sources.Column;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.values.Generated;
import dev.turnout.rows.values.Readings;
import dev.turnout.rows.values.Value;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/**
 * Tells when legacy wrote a row, by its times of writing or else its counted id. Both are held
 * against those of the rows that the shadow has too, so no clock or zone has to be right.
 */
final class RowAges {
  /** Against the recent messages, oldest first. */
  enum Age {
    /** Last written before them. */
    UNCHANGED,
    /** Created before them, and perhaps changed since. */
    CREATED_BEFORE,
    /** Its id is below that of every paired row. */
    COUNTED_BEFORE,
    UNKNOWN,
    RECENT
  }

  /** Epoch milliseconds, and an id. Either may be {@link #NONE}. */
  record Stamp(long time, long id) {
    static final Stamp UNKNOWN = new Stamp(NONE, NONE);
    static final Comparator<Stamp> OLDEST_FIRST =
        Comparator.comparingLong(Stamp::time).thenComparingLong(Stamp::id);
  }

  private static final long NONE = Long.MIN_VALUE;
  private static final long WIDEST_ZONE_MILLIS = Duration.ofHours(14).toMillis();
  private static final long LEAST_EPOCH_SECONDS = 1_000_000_000;

  private final Layout layout;
  private final List<Column> times;
  private final List<Column> ids;
  private final boolean timesUpdates;
  private final LongSummaryStatistics routed;
  private final LongSummaryStatistics pairedTimes = new LongSummaryStatistics();
  private final LongSummaryStatistics pairedIds = new LongSummaryStatistics();

  /** {@code routed} has the routing times of the recent messages. */
  RowAges(Layout layout, List<Column> all, LongSummaryStatistics routed) {
    this.layout = layout;
    this.routed = routed;
    times = all.stream().filter(column -> Generated.isTimeOfWriting(column.name())).toList();
    timesUpdates = times.stream().anyMatch(column -> Generated.isTimeOfUpdate(column.name()));
    ids =
        all.stream()
            .filter(column -> column.name().equalsIgnoreCase("id"))
            .filter(column -> !column.equals(layout.routeKey().legacy()))
            .toList();
  }

  /** Legacy's columns of the layout, then those that {@link #stamp} needs. */
  List<Column> columns() {
    return Stream.of(layout.columns(true), times, ids).flatMap(List::stream).toList();
  }

  Stamp stamp(Packed row) {
    int field = layout.read().size();
    long time = NONE;
    for (Column column : times) {
      time = Math.max(time, millis(row.value(field++, column)));
    }
    return new Stamp(time, ids.isEmpty() ? NONE : whole(row.value(field, ids.get(0))));
  }

  /** Takes each row that has a partner, before any age is asked for. */
  void paired(Stamp stamp) {
    if (stamp.time() != NONE) {
      pairedTimes.accept(stamp.time());
    }
    if (stamp.id() != NONE) {
      pairedIds.accept(stamp.id());
    }
  }

  Age of(Stamp stamp) {
    // Where no paired row is recent, the job does not set these times.
    if (stamp.time() != NONE && pairedTimes.getMax() >= routed.getMin() - WIDEST_ZONE_MILLIS) {
      long firstMessage = pairedTimes.getMax() - (routed.getMax() - routed.getMin());
      if (stamp.time() < Math.min(firstMessage, pairedTimes.getMin())) {
        return timesUpdates ? Age.UNCHANGED : Age.CREATED_BEFORE;
      } else if (stamp.time() >= Math.max(firstMessage, pairedTimes.getMin())) {
        return Age.RECENT;
      }
    }
    // A higher id proves nothing, since the paired rows may be old ones that were updated.
    return stamp.id() != NONE && pairedIds.getCount() > 0 && stamp.id() < pairedIds.getMin()
        ? Age.COUNTED_BEFORE
        : Age.UNKNOWN;
  }

  /** A time, or a number of seconds or milliseconds since 1970. */
  private static long millis(Value value) {
    Value.Time time = Readings.time(value);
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
    BigDecimal number = Readings.anyNumber(value);
    return number == null || number.precision() - number.scale() > 18 ? NONE : number.longValue();
  }
}
