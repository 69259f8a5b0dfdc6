package dev.turnout.rows.history;

import static java.util.Objects.requireNonNull;

import dev.turnout.rows.RowComparer;
import dev.turnout.rows.history.RowAgeEstimator.Age;
import dev.turnout.rows.history.RowAgeEstimator.Stamp;
import dev.turnout.rows.pairing.KeyJudge;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.selection.RowScope;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.spill.HashedKeys;
import dev.turnout.rows.spill.RowGrouper;
import dev.turnout.rows.spill.Spool;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads one side's rows again with their stamps (timestamps and id), to tell their age. Rows that
 * are equal except for their stamps are called duplicates here. Use an instance once.
 */
final class RowStampReader implements AutoCloseable {
  /** Receives a matched row from before the recent messages, if the job adds duplicates. */
  interface OldMatches {
    void add(PackedRow row, boolean hasRecentDuplicate);
  }

  /** A row with its stamps. A matched row is held as a discrepancy with one side only. */
  private record Stamped(Stamp stamp, Stamp newestDuplicate, Discrepancy rows) {
    static Stamped of(byte[] bytes) {
      ByteBuffer in = ByteBuffer.wrap(bytes);
      return new Stamped(Stamp.read(in), Stamp.read(in), Discrepancy.read(in));
    }

    byte[] bytes() {
      byte[] rest = rows.bytes();
      ByteBuffer out = ByteBuffer.allocate(2 * Stamp.BYTES + rest.length);
      return newestDuplicate.write(stamp.write(out)).put(rest).array();
    }
  }

  private final ColumnLayout layout;
  private final boolean ofLegacy;
  private final RowAgeEstimator ages;
  private final boolean datesMatches;
  private final RowGrouper duplicates;
  private final Spool differing = new Spool();
  private final Spool matched = new Spool();
  private boolean duplicatesAdded;

  RowStampReader(
      ColumnLayout layout,
      boolean ofLegacy,
      RowAgeEstimator ages,
      boolean datesMatches,
      long budgetBytes) {
    this.layout = layout;
    this.ofLegacy = ofLegacy;
    this.ages = ages;
    this.datesMatches = datesMatches;
    duplicates = new RowGrouper(budgetBytes);
  }

  /** {@code eachRow} is given all of the side's rows in scope. */
  void read(
      RowSource source,
      RowScope scope,
      KeyJudge judge,
      Spool discrepancies,
      Consumer<PackedRow> eachRow) {
    HashedKeys wanted =
        HashedKeys.of(
            hashes ->
                discrepancies.forEach(
                    (unused, bytes) -> {
                      Discrepancy rows = Discrepancy.of(bytes);
                      PackedRow row = rows.row(ofLegacy);
                      if (row == null) {
                        differing.add(0, new Stamped(Stamp.UNKNOWN, Stamp.UNKNOWN, rows).bytes());
                      } else {
                        hashes.accept(hash(row));
                        duplicates.add(hash(row), true, bytes);
                      }
                    }));
    scope.read(
        source,
        ofLegacy,
        ages.columns(),
        RowComparer::stopIfInterrupted,
        bytes -> {
          PackedRow row = new PackedRow(bytes);
          eachRow.accept(row);
          if (judge.isKnownPending(row, ofLegacy)) {
            return;
          }
          if (datesMatches || wanted.contains(hash(row))) {
            duplicates.add(hash(row), false, bytes);
          } else {
            ages.paired(ages.stamp(row));
          }
        });
    duplicates.forEach(this::stamp);
  }

  /** Assigns duplicates' stamps: oldest to lone rows, then to differing pairs, then to matches. */
  private void stamp(List<byte[]> discrepancies, List<byte[]> rows) {
    List<Stamp> stamps =
        rows.stream()
            .map(row -> ages.stamp(new PackedRow(row)))
            .sorted(Stamp.OLDEST_FIRST)
            .toList();
    Stamp newest = stamps.isEmpty() ? Stamp.UNKNOWN : stamps.get(stamps.size() - 1);
    List<Discrepancy> unmatched =
        discrepancies.stream()
            .map(Discrepancy::of)
            .sorted(Comparator.comparing(Discrepancy::isPair))
            .toList();
    for (int at = 0; at < Math.max(stamps.size(), unmatched.size()); at++) {
      Stamp stamp = at < stamps.size() ? stamps.get(at) : Stamp.UNKNOWN;
      if (at < unmatched.size()) {
        differing.add(0, new Stamped(stamp, newest, unmatched.get(at)).bytes());
      } else if (datesMatches) {
        Discrepancy row = new Discrepancy(new PackedRow(rows.get(0)), null);
        matched.add(0, new Stamped(stamp, newest, row).bytes());
      }
      if (at >= unmatched.size() || unmatched.get(at).isPair()) {
        ages.paired(stamp);
      }
    }
  }

  /** Gives each discrepancy that was read, with the age of this side's row. */
  void forEachDiscrepancy(Consumer<Discrepancy> each) {
    forEach(differing, row -> each.accept(row.rows().aged(ofLegacy, ages.of(row.stamp()))));
  }

  /** Gives the matches with old rows, if the job adds duplicates. Otherwise they are updates. */
  void forEachOldMatch(OldMatches each) {
    forEach(
        differing, row -> duplicatesAdded |= isOld(row.stamp()) && !isOld(row.newestDuplicate()));
    forEach(matched, row -> duplicatesAdded |= isOld(row.stamp()) && !isOld(row.newestDuplicate()));
    if (duplicatesAdded) {
      forEach(
          matched,
          row -> {
            if (isOld(row.stamp())) {
              each.add(requireNonNull(row.rows().legacy()), !isOld(row.newestDuplicate()));
            }
          });
    }
  }

  private boolean isOld(Stamp stamp) {
    Age age = ages.of(stamp);
    return age == Age.UNCHANGED || age == Age.CREATED_BEFORE;
  }

  private static void forEach(Spool spool, Consumer<Stamped> each) {
    spool.forEach((unused, bytes) -> each.accept(Stamped.of(bytes)));
  }

  /** Hashes the layout's columns only, so a row has the same hash with and without its stamps. */
  private long hash(PackedRow row) {
    return row.hash(layout.read().size(), ColumnLayout.HASHER);
  }

  @Override
  public void close() {
    try (differing;
        matched) {
      duplicates.close();
    }
  }
}
