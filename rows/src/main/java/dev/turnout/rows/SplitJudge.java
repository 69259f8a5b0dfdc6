package dev.turnout.rows;

import dev.turnout.rows.GroupProfile.Part;
import dev.turnout.rows.SplitResult.Flag;
import dev.turnout.rows.SplitResult.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Flags the differences between the two sides of a live split that chance does not explain. */
record SplitJudge(GroupProfile legacy, GroupProfile candidate) {
  SplitResult result(Layout layout) {
    List<Flag> flags = new ArrayList<>();
    if (legacy.keys() > 0 && candidate.keys() > 0) {
      rowCount(layout.routeKey().name()).ifPresent(flags::add);
    }
    for (int column = 0; column < legacy.fields.size(); column++) {
      List<ColumnJudge> views = views(column);
      first(views, ColumnJudge::nullRate).ifPresent(flags::add);
      List<ColumnJudge> filled = views.stream().filter(ColumnJudge::bothHaveValues).toList();
      // The range test comes last, since it is the only one whose flag does not hold the plan.
      first(filled, ColumnJudge::values)
          .or(() -> first(filled, ColumnJudge::scale))
          .or(() -> first(filled, ColumnJudge::shift))
          .or(() -> first(filled, ColumnJudge::range))
          .ifPresent(flags::add);
    }
    return new SplitResult(legacy.rows(), candidate.rows(), List.copyOf(flags));
  }

  private List<ColumnJudge> views(int column) {
    List<ColumnJudge> views = new ArrayList<>();
    for (View view : View.values()) {
      Part old = legacy.part(view);
      Part fresh = candidate.part(view);
      if (old.weights.rows() > 0 && fresh.weights.rows() > 0) {
        views.add(
            new ColumnJudge(
                legacy.fields.get(column).name(),
                view,
                old.columns.get(column),
                fresh.columns.get(column),
                Chance.of(view, old.weights, fresh.weights)));
      }
    }
    return views;
  }

  private static Optional<Flag> first(
      List<ColumnJudge> views, Function<ColumnJudge, Optional<Flag>> test) {
    return views.stream().map(test).flatMap(Optional::stream).findFirst();
  }

  private Optional<Flag> rowCount(String column) {
    if (!differInNumber(View.ROWS, legacy.all, candidate.all)
        && Arrays.stream(View.values()).noneMatch(this::differInRowsPerKey)) {
      return Optional.empty();
    }
    String summary =
        String.format(
            Locale.ROOT,
            "legacy writes %.2f rows a key and the candidate %.2f",
            legacy.rowsPerKey(),
            candidate.rowsPerKey());
    return Optional.of(new Flag(column, Kind.ROW_COUNT, summary, List.of(), List.of()));
  }

  private boolean differInRowsPerKey(View view) {
    Part old = legacy.part(view);
    Part fresh = candidate.part(view);
    Chance chance = Chance.of(view, old.weights, fresh.weights);
    double oldSize = (double) old.weights.rows();
    double freshSize = (double) fresh.weights.rows();
    return differInNumber(view, old.weights, fresh.weights)
        || (view != View.ROWS
            && chance.shift(old.rowsPerKey, oldSize, fresh.rowsPerKey, freshSize) != 0);
  }

  private boolean differInNumber(View view, Clumps old, Clumps fresh) {
    return Chance.of(view, old, fresh)
        .isLopsided(
            (double) old.rows(),
            (double) fresh.rows(),
            (double) legacy.keys(),
            (double) candidate.keys());
  }
}
