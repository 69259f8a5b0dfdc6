package dev.turnout.rows;

import dev.turnout.rows.ColumnProfile.Cell;
import dev.turnout.rows.sources.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Statistics of one live side's rows, column by column, under each {@link View}. */
final class GroupProfile {
  /** The statistics under one weighting. */
  static final class Part {
    final View view;
    final Clumps weights = new Clumps();
    final Sizes rowsPerKey = new Sizes();

    /** In the order of {@link #fields}. */
    final List<ColumnProfile> columns;

    Part(View view, List<Field> fields) {
      this.view = view;
      columns = fields.stream().map(field -> new ColumnProfile()).toList();
    }
  }

  final Clumps all = new Clumps();
  final List<Field> fields;

  private final List<Part> parts;
  private final boolean legacy;
  private final long keys;

  GroupProfile(Layout layout, boolean legacy, long keys) {
    this.legacy = legacy;
    this.keys = keys;
    // Key columns are left out, since the two sides have different keys by design.
    fields =
        layout.compared().stream()
            .filter(field -> !layout.key().contains(field) && !field.equals(layout.routeKey()))
            .toList();
    parts = Arrays.stream(View.values()).map(view -> new Part(view, fields)).toList();
  }

  /** Adds all the rows of one key. */
  void addKey(long count, Consumer<Consumer<byte[]>> rows) {
    all.addKey(count);
    List<Part> within = new ArrayList<>();
    for (Part part : parts) {
      long weight = part.view.weight(count);
      if (weight > 0) {
        within.add(part);
        part.weights.addKey(weight);
        part.rowsPerKey.add(Sizes.of((double) count), (double) weight);
      }
    }
    rows.accept(
        bytes -> {
          Packed row = new Packed(bytes);
          for (int column = 0; column < fields.size(); column++) {
            Field field = fields.get(column);
            Cell cell = Cell.of(field.align(field.value(row, legacy)));
            for (Part part : within) {
              part.columns.get(column).add(cell, (double) part.view.weight(count) / count);
            }
          }
        });
    within.forEach(part -> part.columns.forEach(ColumnProfile::endKey));
  }

  Part part(View view) {
    return parts.stream().filter(part -> part.view == view).findFirst().orElseThrow();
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
