package dev.turnout.rows.split;

import dev.turnout.rows.ShownValue;
import dev.turnout.rows.SplitResult.Flag;
import dev.turnout.rows.SplitResult.Kind;
import dev.turnout.rows.split.ColumnProfile.Seen;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/** Runs the statistical tests on one column of a live split, under one {@link KeyWeighting}. */
record ColumnJudge(
    String column,
    KeyWeighting weighting,
    ColumnProfile legacy,
    ColumnProfile candidate,
    ChanceModel chance) {
  private static final int SHOWN_VALUES = 5;
  private static final BigDecimal FAR = BigDecimal.valueOf(5);

  boolean bothHaveValues() {
    return legacy.values.ofKeys() > 0 && candidate.values.ofKeys() > 0;
  }

  Optional<Flag> nullRate() {
    Optional<Flag> ofRows =
        rate(
            legacy.nulls.ofRows(),
            candidate.nulls.ofRows(),
            "null in %.1f%% of legacy's rows and %.1f%% of the candidate's");
    if (ofRows.isPresent() || weighting == KeyWeighting.ROWS) {
      return ofRows;
    }
    return rate(
            legacy.nulls.ofKeys(),
            candidate.nulls.ofKeys(),
            "sometimes null for %.1f%% of legacy's keys and %.1f%% of the candidate's")
        .or(
            () ->
                rate(
                    legacy.values.ofKeys(),
                    candidate.values.ofKeys(),
                    "sometimes set for %.1f%% of legacy's keys and %.1f%% of the candidate's"));
  }

  private Optional<Flag> rate(double ofLegacy, double ofCandidate, String sentence) {
    double legacySize = legacy.nulls.ofRows() + legacy.values.ofRows();
    double candidateSize = candidate.nulls.ofRows() + candidate.values.ofRows();
    if (!chance.ratesDiffer(ofLegacy, ofCandidate, legacySize, candidateSize)) {
      return Optional.empty();
    }
    String summary =
        String.format(
            Locale.ROOT, sentence, 100 * ofLegacy / legacySize, 100 * ofCandidate / candidateSize);
    return flag(Kind.NULL_RATE, summary, List.of(), List.of());
  }

  Optional<Flag> values() {
    if (legacy.hasTimes) {
      return Optional.empty();
    }
    List<ShownValue> onlyLegacy = only(legacy, candidate);
    List<ShownValue> onlyCandidate = only(candidate, legacy);
    if (onlyLegacy.isEmpty() && onlyCandidate.isEmpty()) {
      return Optional.empty();
    }
    String summary =
        onlyCandidate.isEmpty()
            ? "legacy writes values that the candidate never does"
            : onlyLegacy.isEmpty()
                ? "the candidate writes values that legacy never does"
                : "each side writes values that the other never does";
    return flag(Kind.VALUES, summary, onlyLegacy, onlyCandidate);
  }

  /** The commonest values that are too common on one side to be absent from the other by chance. */
  private List<ShownValue> only(ColumnProfile one, ColumnProfile other) {
    if (other.hasMoreDistinct()) {
      return List.of();
    }
    // Not when weighting by rows, since one busy key can fill the list of distinct values.
    boolean farMoreVaried =
        weighting != KeyWeighting.ROWS
            && other.distinct.size() < ColumnProfile.MAX_DISTINCT / 4
            && other.values.ofKeys() >= one.values.ofKeys()
            && isOneSided(one.unlisted.ofKeys(), one, other);
    return one.distinct.entrySet().stream()
        .filter(entry -> !other.distinct.containsKey(entry.getKey()))
        .map(Map.Entry::getValue)
        .filter(seen -> farMoreVaried || isOneSided(seen.weight.ofKeys(), one, other))
        .sorted(Comparator.comparingDouble(seen -> -seen.weight.ofKeys()))
        .limit(SHOWN_VALUES)
        .map(seen -> seen.shown)
        .toList();
  }

  Optional<Flag> scale() {
    if (legacy.hasTimes
        || candidate.hasTimes
        || legacy.lowest.isEmpty()
        || candidate.lowest.isEmpty()) {
      return Optional.empty();
    }
    boolean larger = isFarBeyond(candidate, legacy);
    if (!larger && !isFarBeyond(legacy, candidate)) {
      return Optional.empty();
    }
    String summary =
        (larger ? "the candidate's" : "legacy's") + " numbers are far larger, or of another sign";
    return flag(Kind.SCALE, summary, ends(legacy), ends(candidate));
  }

  private boolean isFarBeyond(ColumnProfile one, ColumnProfile other) {
    BigDecimal above = other.highest.firstKey().multiply(FAR).max(BigDecimal.ZERO);
    BigDecimal below = other.lowest.firstKey().multiply(FAR).min(BigDecimal.ZERO);
    // Takes the larger count, since their sum could count a key twice.
    return isOneSided(Math.max(beyond(one.highest, above), beyond(one.lowest, below)), one, other);
  }

  Optional<Flag> shift() {
    int shift =
        chance.shift(
            legacy.sizes, legacy.values.ofRows(), candidate.sizes, candidate.values.ofRows());
    if (shift == 0) {
      return Optional.empty();
    }
    String summary = "the candidate's numbers tend to be " + (shift > 0 ? "higher" : "lower");
    return flag(Kind.SHIFT, summary, ends(legacy), ends(candidate));
  }

  Optional<Flag> range() {
    if (legacy.lowest.isEmpty() || candidate.lowest.isEmpty()) {
      return Optional.empty();
    }
    List<String> findings = new ArrayList<>();
    if (isOneSided(beyond(candidate.lowest, legacy.lowest.firstKey()), candidate, legacy)) {
      findings.add("the candidate's values go lower");
    }
    if (isOneSided(beyond(candidate.highest, legacy.highest.firstKey()), candidate, legacy)) {
      findings.add("the candidate's values go higher");
    }
    // Legacy's times reach further whenever the candidate had a share for only part of the period.
    if (!legacy.hasTimes
        && isOneSided(beyond(legacy.lowest, candidate.lowest.firstKey()), legacy, candidate)) {
      findings.add("legacy's values go lower");
    }
    if (!legacy.hasTimes
        && isOneSided(beyond(legacy.highest, candidate.highest.firstKey()), legacy, candidate)) {
      findings.add("legacy's values go higher");
    }
    return findings.isEmpty()
        ? Optional.empty()
        : flag(Kind.RANGE, String.join(" and ", findings), ends(legacy), ends(candidate));
  }

  /** Whether chance cannot explain that one side has this weight and the other has none. */
  private boolean isOneSided(double weight, ColumnProfile one, ColumnProfile other) {
    return chance.isLopsided(weight, 0, one.values.ofKeys(), other.values.ofKeys());
  }

  private static double beyond(NavigableMap<BigDecimal, Seen> extremes, BigDecimal bound) {
    return extremes.headMap(bound).values().stream()
        .mapToDouble(seen -> seen.weight.ofRows())
        .sum();
  }

  private static List<ShownValue> ends(ColumnProfile profile) {
    return List.of(
        profile.lowest.firstEntry().getValue().shown,
        profile.highest.firstEntry().getValue().shown);
  }

  private Optional<Flag> flag(
      Kind kind, String summary, List<ShownValue> ofLegacy, List<ShownValue> ofCandidate) {
    return Optional.of(new Flag(column, kind, summary + weighting.among, ofLegacy, ofCandidate));
  }
}
