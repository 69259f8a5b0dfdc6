package dev.turnout.rows.split;

import dev.turnout.rows.SplitResult;
import dev.turnout.rows.SplitResult.Flag;
import dev.turnout.rows.SplitResult.Kind;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.split.SideProfile.Part;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Flags the differences between the two sides of a live split that chance does not explain. */
public record SplitJudge(SideProfile legacy, SideProfile candidate) {
  public SplitResult result(ColumnLayout layout) {
    List<Flag> flags = new ArrayList<>();
    if (legacy.keys() > 0 && candidate.keys() > 0) {
      rowCount(layout.routeKey().name()).ifPresent(flags::add);
    }
    for (int column = 0; column < legacy.fields.size(); column++) {
      List<ColumnJudge> judges = judges(column);
      first(judges, ColumnJudge::nullRate).ifPresent(flags::add);
      List<ColumnJudge> filled = judges.stream().filter(ColumnJudge::bothHaveValues).toList();
      // The range test comes last, since it is the only one whose flag does not hold the plan.
      first(filled, ColumnJudge::values)
          .or(() -> first(filled, ColumnJudge::scale))
          .or(() -> first(filled, ColumnJudge::shift))
          .or(() -> first(filled, ColumnJudge::range))
          .ifPresent(flags::add);
    }
    return new SplitResult(legacy.rows(), candidate.rows(), List.copyOf(flags));
  }

  private List<ColumnJudge> judges(int column) {
    List<ColumnJudge> judges = new ArrayList<>();
    for (KeyWeighting weighting : KeyWeighting.values()) {
      Part ofLegacy = legacy.part(weighting);
      Part ofCandidate = candidate.part(weighting);
      if (ofLegacy.weights.rows() > 0 && ofCandidate.weights.rows() > 0) {
        judges.add(
            new ColumnJudge(
                legacy.fields.get(column).name(),
                weighting,
                ofLegacy.columns.get(column),
                ofCandidate.columns.get(column),
                ChanceModel.of(weighting, ofLegacy.weights, ofCandidate.weights)));
      }
    }
    return judges;
  }

  private static Optional<Flag> first(
      List<ColumnJudge> judges, Function<ColumnJudge, Optional<Flag>> test) {
    return judges.stream().map(test).flatMap(Optional::stream).findFirst();
  }

  private Optional<Flag> rowCount(String column) {
    if (!differInNumber(KeyWeighting.ROWS, legacy.all, candidate.all)
        && Arrays.stream(KeyWeighting.values()).noneMatch(this::differInRowsPerKey)) {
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

  private boolean differInRowsPerKey(KeyWeighting weighting) {
    Part ofLegacy = legacy.part(weighting);
    Part ofCandidate = candidate.part(weighting);
    ChanceModel chance = ChanceModel.of(weighting, ofLegacy.weights, ofCandidate.weights);
    double legacySize = (double) ofLegacy.weights.rows();
    double candidateSize = (double) ofCandidate.weights.rows();
    return differInNumber(weighting, ofLegacy.weights, ofCandidate.weights)
        || (weighting != KeyWeighting.ROWS
            && chance.shift(ofLegacy.rowsPerKey, legacySize, ofCandidate.rowsPerKey, candidateSize)
                != 0);
  }

  private boolean differInNumber(
      KeyWeighting weighting, RowClustering ofLegacy, RowClustering ofCandidate) {
    return ChanceModel.of(weighting, ofLegacy, ofCandidate)
        .isLopsided(
            (double) ofLegacy.rows(),
            (double) ofCandidate.rows(),
            (double) legacy.keys(),
            (double) candidate.keys());
  }
}
