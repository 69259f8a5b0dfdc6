package dev.turnout.rows.split;

import dev.turnout.rows.selection.ColumnHashing;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.selection.ColumnPair;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.split.ColumnProfile.Cell;
import dev.turnout.rows.values.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Statistics of one live side's rows, column by column, under each {@link KeyWeighting}. */
public final class SideProfile {
  /** The statistics under one weighting. */
  static final class Part {
    final KeyWeighting weighting;
    final RowClustering weights = new RowClustering();
    final MagnitudeHistogram rowsPerKey = new MagnitudeHistogram();

    /** In the order of {@link #fields}. */
    final List<ColumnProfile> columns;

    Part(KeyWeighting weighting, List<ColumnPair> fields) {
      this.weighting = weighting;
      columns = fields.stream().map(field -> new ColumnProfile(field.hashing())).toList();
    }
  }

  final RowClustering all = new RowClustering();
  final List<ColumnPair> fields;

  private final List<ColumnPair> compared;
  private final List<Part> parts;
  private final boolean legacy;
  private final long keys;

  public SideProfile(ColumnLayout layout, boolean legacy, long keys) {
    this.legacy = legacy;
    this.keys = keys;
    compared = layout.compared();
    // Key columns are left out, since the two sides have different keys by design.
    fields =
        compared.stream()
            .filter(field -> !layout.key().contains(field) && !field.equals(layout.routeKey()))
            .toList();
    parts =
        Arrays.stream(KeyWeighting.values()).map(weighting -> new Part(weighting, fields)).toList();
  }

  /** Adds all the rows of one key. */
  public void addKey(long count, Consumer<Consumer<byte[]>> rows) {
    all.addKey(count);
    List<Part> within = new ArrayList<>();
    for (Part part : parts) {
      long weight = part.weighting.weight(count);
      if (weight > 0) {
        within.add(part);
        part.weights.addKey(weight);
        part.rowsPerKey.add(MagnitudeHistogram.of((double) count), (double) weight);
      }
    }
    rows.accept(
        bytes -> {
          PackedRow row = new PackedRow(bytes);
          for (int column = 0; column < fields.size(); column++) {
            ColumnPair field = fields.get(column);
            Cell cell = Cell.of(field.align(field.value(row, legacy)));
            Supplier<Value> shown = () -> shown(field, row);
            for (Part part : within) {
              part.columns
                  .get(column)
                  .add(cell, shown, (double) part.weighting.weight(count) / count);
            }
          }
        });
    within.forEach(part -> part.columns.forEach(ColumnProfile::endKey));
  }

  private Value shown(ColumnPair field, PackedRow row) {
    return field.align(ColumnHashing.shown(compared, row, legacy).get(compared.indexOf(field)));
  }

  Part part(KeyWeighting weighting) {
    return parts.stream().filter(part -> part.weighting == weighting).findFirst().orElseThrow();
  }

  long keys() {
    return keys;
  }

  long rows() {
    return all.rows();
  }

  double rowsPerKey() {
    return keys == 0 ? 0 : (double) rows() / keys;
  }
}
