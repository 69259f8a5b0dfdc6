package dev.turnout.rows;

import dev.turnout.rows.ColumnProfile.Seen;
import dev.turnout.rows.SplitResult.Flag;
import dev.turnout.rows.SplitResult.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/** Runs the statistical tests on one column of a live split, under one {@link View}. */
record ColumnJudge(
    String column, View view, ColumnProfile old, ColumnProfile fresh, Chance chance) {
  private static final int SHOWN_VALUES = 5;
  private static final BigDecimal FAR = BigDecimal.valueOf(5);

  boolean bothHaveValues() {
    return old.values.ofKeys() > 0 && fresh.values.ofKeys() > 0;
  }

  Optional<Flag> nullRate() {
    Optional<Flag> ofRows =
        rate(
            old.nulls.ofRows(),
            fresh.nulls.ofRows(),
            "null in %.1f%% of legacy's rows and %.1f%% of the candidate's");
    if (ofRows.isPresent() || view == View.ROWS) {
      return ofRows;
    }
    return rate(
            old.nulls.ofKeys(),
            fresh.nulls.ofKeys(),
            "sometimes null for %.1f%% of legacy's keys and %.1f%% of the candidate's")
        .or(
            () ->
                rate(
                    old.values.ofKeys(),
                    fresh.values.ofKeys(),
                    "sometimes set for %.1f%% of legacy's keys and %.1f%% of the candidate's"));
  }

  private Optional<Flag> rate(double ofOld, double ofFresh, String sentence) {
    double oldSize = old.nulls.ofRows() + old.values.ofRows();
    double freshSize = fresh.nulls.ofRows() + fresh.values.ofRows();
    if (!chance.ratesDiffer(ofOld, ofFresh, oldSize, freshSize)) {
      return Optional.empty();
    }
    String summary =
        String.format(Locale.ROOT, sentence, 100 * ofOld / oldSize, 100 * ofFresh / freshSize);
    return flag(Kind.NULL_RATE, summary, List.of(), List.of());
  }

  Optional<Flag> values() {
    if (old.hasTimes) {
      return Optional.empty();
    }
    List<Shown> onlyOld = only(old, fresh);
    List<Shown> onlyFresh = only(fresh, old);
    if (onlyOld.isEmpty() && onlyFresh.isEmpty()) {
      return Optional.empty();
    }
    String summary =
        onlyFresh.isEmpty()
            ? "legacy writes values that the candidate never does"
            : onlyOld.isEmpty()
                ? "the candidate writes values that legacy never does"
                : "each side writes values that the other never does";
    return flag(Kind.VALUES, summary, onlyOld, onlyFresh);
  }

  /** The commonest values that are too common on one side to be absent from the other by chance. */
  private List<Shown> only(ColumnProfile one, ColumnProfile other) {
    if (other.hasMoreDistinct()) {
      return List.of();
    }
    // Not when weighting by rows, since one busy key can fill the list of distinct values.
    boolean farMoreVaried =
        view != View.ROWS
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
    if (old.hasTimes || fresh.hasTimes || old.lowest.isEmpty() || fresh.lowest.isEmpty()) {
      return Optional.empty();
    }
    boolean larger = dwarfs(fresh, old);
    if (!larger && !dwarfs(old, fresh)) {
      return Optional.empty();
    }
    String summary =
        (larger ? "the candidate's" : "legacy's") + " numbers are far larger, or of another sign";
    return flag(Kind.SCALE, summary, ends(old), ends(fresh));
  }

  private boolean dwarfs(ColumnProfile one, ColumnProfile other) {
    BigDecimal above = other.highest.firstKey().multiply(FAR).max(BigDecimal.ZERO);
    BigDecimal below = other.lowest.firstKey().multiply(FAR).min(BigDecimal.ZERO);
    // Takes the larger count, since their sum could count a key twice.
    return isOneSided(Math.max(beyond(one.highest, above), beyond(one.lowest, below)), one, other);
  }

  Optional<Flag> shift() {
    int shift = chance.shift(old.sizes, old.values.ofRows(), fresh.sizes, fresh.values.ofRows());
    if (shift == 0) {
      return Optional.empty();
    }
    String summary = "the candidate's numbers tend to be " + (shift > 0 ? "higher" : "lower");
    return flag(Kind.SHIFT, summary, ends(old), ends(fresh));
  }

  Optional<Flag> range() {
    if (old.lowest.isEmpty() || fresh.lowest.isEmpty()) {
      return Optional.empty();
    }
    List<String> findings = new ArrayList<>();
    if (isOneSided(beyond(fresh.lowest, old.lowest.firstKey()), fresh, old)) {
      findings.add("the candidate's values go lower");
    }
    if (isOneSided(beyond(fresh.highest, old.highest.firstKey()), fresh, old)) {
      findings.add("the candidate's values go higher");
    }
    // Legacy's times reach further whenever the candidate had a share for only part of the period.
    if (!old.hasTimes && isOneSided(beyond(old.lowest, fresh.lowest.firstKey()), old, fresh)) {
      findings.add("legacy's values go lower");
    }
    if (!old.hasTimes && isOneSided(beyond(old.highest, fresh.highest.firstKey()), old, fresh)) {
      findings.add("legacy's values go higher");
    }
    return findings.isEmpty()
        ? Optional.empty()
        : flag(Kind.RANGE, String.join(" and ", findings), ends(old), ends(fresh));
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

  private static List<Shown> ends(ColumnProfile profile) {
    return List.of(
        profile.lowest.firstEntry().getValue().shown,
        profile.highest.firstEntry().getValue().shown);
  }

  private Optional<Flag> flag(Kind kind, String summary, List<Shown> ofOld, List<Shown> ofFresh) {
    return Optional.of(new Flag(column, kind, summary + view.among, ofOld, ofFresh));
  }
}
