package dev.turnout.rows.split;

import dev.turnout.rows.ShownValue;
import dev.turnout.rows.selection.ColumnHashing;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Statistics of one side's column: its nulls, its first distinct values and their spread. */
final class ColumnProfile {
  static final int MAX_DISTINCT = 200;

  private static final int MAX_EXTREMES = 2048;
  private static final int SHOWN_CHARS = 200;

  /** A value that is parsed once and then added to several profiles. */
  record Cell(
      Value value, long print, @Nullable Integer size, @Nullable Point point, boolean isTime) {
    static Cell of(Value value) {
      if (value instanceof Value.Null) {
        return new Cell(value, 0, null, null, false);
      }
      BigDecimal number = value instanceof Value.Num num ? num.number() : null;
      Value.Time time = ValueParser.time(value);
      BigDecimal position = time == null ? number : BigDecimal.valueOf(time.at().getEpochSecond());
      return new Cell(
          value,
          ColumnLayout.HASHER.hashCharsToLong(ValueText.fingerprint(value)),
          number == null ? null : MagnitudeHistogram.of(number.doubleValue()),
          position == null ? null : new Point(position, value),
          time != null);
    }
  }

  /** A number or a time, with its position on a numeric axis. */
  record Point(BigDecimal position, Value value) {}

  /** A value, and how often it was seen. */
  static final class Seen {
    final ShownValue shown;
    final WeightedCount weight = new WeightedCount();

    Seen(Value value) {
      shown = ValueText.show(value, SHOWN_CHARS);
    }
  }

  /** The range of one key's numbers of about the same magnitude, or of all its times. */
  private record Band(Point least, Point greatest, double weight) {
    Band and(Band other) {
      return new Band(
          other.least.position().compareTo(least.position()) < 0 ? other.least : least,
          other.greatest.position().compareTo(greatest.position()) > 0 ? other.greatest : greatest,
          weight + other.weight);
    }
  }

  /** The first distinct values, by the hash of their fingerprint. */
  final Map<Long, Seen> distinct = new HashMap<>();

  /** The values that {@link #distinct} had no room for. */
  final WeightedCount unlisted = new WeightedCount();

  /** This and {@link #highest} start at the extreme, and hold only the ends of each key's bands. */
  final NavigableMap<BigDecimal, Seen> lowest = new TreeMap<>();

  final NavigableMap<BigDecimal, Seen> highest = new TreeMap<>(Comparator.reverseOrder());

  final MagnitudeHistogram sizes = new MagnitudeHistogram();
  final WeightedCount nulls = new WeightedCount();
  final WeightedCount values = new WeightedCount();
  boolean hasTimes;

  private final ColumnHashing hashing;
  private final Map<Integer, Band> bands = new TreeMap<>();
  private long key;

  ColumnProfile(ColumnHashing hashing) {
    this.hashing = hashing;
  }

  /** {@code shown} gives the value as a report may have it. */
  void add(Cell cell, Supplier<Value> shown, double weight) {
    if (cell.value() instanceof Value.Null) {
      nulls.add(key, weight);
      return;
    }
    values.add(key, weight);
    Seen seen =
        distinct.size() < MAX_DISTINCT
            ? distinct.computeIfAbsent(cell.print(), unused -> new Seen(shown.get()))
            : distinct.get(cell.print());
    (seen == null ? unlisted : seen.weight).add(key, weight);
    if (cell.size() != null) {
      sizes.add(cell.size(), weight);
    }
    hasTimes |= cell.isTime();
    Point point = cell.point();
    if (point != null) {
      bands.merge(
          Objects.requireNonNullElse(cell.size(), Integer.MIN_VALUE),
          new Band(point, point, weight),
          Band::and);
    }
  }

  /** Records the key's extremes. It weighs 1 beyond a bound if any value is there, more if many. */
  void endKey() {
    Band whole = bands.values().stream().reduce(Band::and).orElse(null);
    if (whole != null) {
      keep(lowest, whole.least(), 1, 1);
      keep(highest, whole.greatest(), 1, -1);
      for (Band band : bands.values()) {
        double rest = (values.inLastKey() - 1) * band.weight() / whole.weight();
        keep(lowest, band.greatest(), rest, 1);
        keep(highest, band.least(), rest, -1);
      }
    }
    bands.clear();
    key++;
  }

  boolean hasMoreDistinct() {
    return unlisted.ofKeys() > 0;
  }

  private void keep(
      NavigableMap<BigDecimal, Seen> extremes, Point point, double weight, int inward) {
    if (weight > 0
        && (extremes.size() < MAX_EXTREMES
            || inward * point.position().compareTo(extremes.lastKey()) <= 0)) {
      Seen seen =
          extremes.computeIfAbsent(
              point.position(), unused -> new Seen(hashing.whole(point.value())));
      seen.weight.add(key, weight);
      if (extremes.size() > MAX_EXTREMES) {
        extremes.pollLastEntry();
      }
    }
  }
}
