package dev.turnout.comparator.judge;

import dev.turnout.comparator.report.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds stretches of time in which the tested side has more bad messages than legacy's explain. */
final class Excess {
  /**
   * One stretch of time, with the tested side's rate compared with legacy's.
   *
   * @param legacy the counts that the tested side is compared with
   * @param tolerated the highest rate that would be no excess
   * @param earlier whether legacy had too few messages then, so that its other figures stand in
   * @param cluster how many messages count as one, since those of a key go wrong together
   * @param overall the significance, allowing for as much clustering by key as legacy shows
   * @param spread the significance without the groups of keys that add most to it
   */
  record Finding(
      Series.Stretch stretch,
      Sample legacy,
      double tolerated,
      boolean earlier,
      double cluster,
      double overall,
      double spread) {

    double surprise() {
      return Math.max(overall, spread);
    }

    Sample tested() {
      return stretch.sample();
    }

    /** Such as {@code against 2% on legacy}. */
    String against() {
      return "against "
          + Words.percent(legacy.rate())
          + (earlier ? " on legacy earlier" : " on legacy");
    }

    boolean aborts(double surprise) {
      return surprise >= Surprise.ABORTS
          && tested().bad() >= (earlier ? 2 * FEWEST_TO_ABORT : FEWEST_TO_ABORT);
    }
  }

  /**
   * How far the tested side's rate may be above legacy's before it is an excess.
   *
   * @param ratio the factor allowed on legacy's odds
   * @param allowance a rate that is allowed on top of that
   * @param leastCluster the smallest cluster size to assume
   * @param keysDiffer whether keys that were unlike the rest in earlier steps may explain an excess
   */
  record Tolerance(double ratio, double allowance, double leastCluster, boolean keysDiffer) {
    double over(double rate) {
      return Math.min(1, ratio * rate / (1 - rate + ratio * rate) + allowance);
    }
  }

  private static final int FEWEST_TO_ABORT = 5;

  /** An excess is ignored once later messages have diluted it below this part of the margin. */
  private static final double LAPSES_BELOW = 0.2;

  /** The stretch lengths to try, in bins: one, a window, and so on up to the whole period. */
  private static final long[] LENGTHS = {1, 5, 20, 80, 320, 1L << 30};

  /** How many separate stretches of each length are examined in full. */
  private static final int CLOSER_LOOKS = 8;

  private static final double ENOUGH_ON_LEGACY = 1000;

  /** Caps on cluster sizes taken from the tested side, and from legacy at other times. */
  private static final double MOST_OWN_CLUSTER = 5;

  private static final double MOST_USUAL_CLUSTER = 20;

  private final Scope scope;
  private final Rate onLegacy;
  private final Series tested;
  private final Series legacy;
  private final KeyGroups earlier;
  private final Tolerance tolerance;
  private @Nullable KeyGroups pooled;

  private Excess(Scope scope, Series tested, Rate onLegacy, Tolerance tolerance) {
    this.scope = scope;
    this.onLegacy = onLegacy;
    this.tested = tested;
    this.tolerance = tolerance;
    legacy = new Series(scope.legacy(), onLegacy, scope.limits().window());
    earlier = onLegacy.in(scope.earlier());
  }

  /** The stretches, anywhere in the period, that may be significant enough to abort. */
  static List<Finding> anywhere(Scope scope, Rate tested, Rate legacy, Tolerance tolerance) {
    Series series = scope.series(tested);
    return series.whole().bad() < FEWEST_TO_ABORT
        ? List.of()
        : new Excess(scope, series, legacy, tolerance).find(0, Surprise.ABORTS);
  }

  /** The most significant of the stretches that end with the newest messages. */
  static Optional<Finding> lately(Scope scope, Rate tested, Rate legacy, Tolerance tolerance) {
    Series series = scope.series(tested);
    return series.whole().bad() <= 0
        ? Optional.empty()
        : new Excess(scope, series, legacy, tolerance)
            .find(series.size() - 1, Surprise.DELAYS).stream()
                .filter(found -> found.surprise() >= Surprise.DELAYS)
                .filter(
                    found ->
                        found.tested().rate() - found.tolerated()
                            >= scope.limits().margin() * LAPSES_BELOW)
                .max(Comparator.comparingDouble(Finding::surprise));
  }

  /** The finding for the whole period, significant or not. */
  static Finding throughout(Scope scope, Rate tested, Rate legacy, Tolerance tolerance) {
    Series series = scope.series(tested);
    return new Excess(scope, series, legacy, tolerance).examine(series.all());
  }

  private record Suspect(Series.Stretch stretch, double surprise) {}

  private List<Finding> find(int firstEnd, double least) {
    List<Finding> findings = new ArrayList<>();
    long period = tested.track.start(tested.size() - 1) - tested.track.start(0) + tested.width();
    for (long length : LENGTHS) {
      boolean whole = length * tested.width() >= period;
      List<Suspect> suspects = new ArrayList<>();
      for (int end = firstEnd; end < tested.size(); end++) {
        Series.Stretch stretch =
            tested.endingWith(end, whole ? period : length * tested.width(), 0);
        double surprise = roughSurprise(stretch);
        if (surprise >= least) {
          suspects.add(new Suspect(stretch, surprise));
        }
      }
      suspects.sort(Comparator.comparingDouble(suspect -> -suspect.surprise()));
      for (int look = 0; look < CLOSER_LOOKS && !suspects.isEmpty(); look++) {
        Series.Stretch next = suspects.get(0).stretch();
        findings.add(examine(next));
        // Stretches that end near it hold the same messages, or the same outage.
        suspects.removeIf(
            other -> Math.abs(other.stretch().to() - next.to()) < length * tested.width());
      }
      if (whole) {
        break;
      }
    }
    return findings;
  }

  /** A cheap upper bound on the significance that {@link #examine} would find. */
  private double roughSurprise(Series.Stretch stretch) {
    if (stretch.sample().bad() <= 0) {
      return 0;
    }
    Sample then = legacy.between(stretch.from(), stretch.to());
    return stretch
        .sample()
        .surpriseOver(
            isTooFew(stretch.sample(), then.total())
                ? toleratedByEarlier(then.rate(), pooled().sum().rate())
                : new Sample(tolerance.over(then.rate()) * then.total(), then.total()));
  }

  private static boolean isTooFew(Sample own, double legacyTotal) {
    return legacyTotal < Math.min(own.total() / 4, ENOUGH_ON_LEGACY);
  }

  /** Legacy's figures from other times may be of other traffic, so the tolerance is wider. */
  private Sample toleratedByEarlier(double rateThen, double usual) {
    double total = pooled().sum().total();
    Tolerance wider =
        new Tolerance(
            2 * tolerance.ratio(), tolerance.allowance() + 2 * scope.limits().margin(), 1, false);
    return new Sample(Math.max(tolerance.over(rateThen), wider.over(usual)) * total, total);
  }

  /** Legacy's rate for the stretch's mix of job types, or its overall rate if that is higher. */
  private double usualFor(Series.Stretch stretch) {
    double overall = pooled().sum().rate();
    double expected = 0;
    double total = 0;
    for (Scope part : scope.parts().get()) {
      Sample known = onLegacy.in(part.reference()).sum();
      double messages = part.series(onLegacy).between(stretch.from(), stretch.to()).total();
      expected += messages * (known.total() < Trial.ENOUGH ? overall : known.rate());
      total += messages;
    }
    return Math.max(overall, new Sample(expected, total).rate());
  }

  private KeyGroups pooled() {
    if (pooled == null) {
      pooled = earlier.plus(legacy.groups(Long.MIN_VALUE, Long.MAX_VALUE));
    }
    return pooled;
  }

  private Finding examine(Series.Stretch stretch) {
    KeyGroups own = tested.groups(stretch.from(), stretch.to());
    KeyGroups then = legacy.groups(stretch.from(), stretch.to());
    double legacyTotal = legacy.between(stretch.from(), stretch.to()).total();
    boolean fromEarlier = isTooFew(stretch.sample(), legacyTotal);
    KeyGroups reference = fromEarlier ? pooled() : then;
    double rate = Math.max(then.sum().rate(), new Lag(tested, legacy, stretch).legacyRate());
    double tolerated =
        fromEarlier ? toleratedByEarlier(rate, usualFor(stretch)).rate() : tolerance.over(rate);
    double size = reference.sum().total();

    double usual =
        Math.max(
            tolerance.leastCluster(), Math.min(MOST_USUAL_CLUSTER, pooled().ordinary().cluster()));
    double cluster =
        Math.max(Math.max(usual, then.cluster()), Math.min(MOST_OWN_CLUSTER, own.cluster()));
    if (tolerance.keysDiffer() && earlier.sum().total() > 0) {
      double traffic = (stretch.sample().total() + legacyTotal) / earlier.sum().total();
      cluster = Math.max(cluster, 1 + (earlier.cluster() - 1) * traffic);
    }
    double overall = own.sum().surpriseOver(new Sample(tolerated * size, size)) / cluster;

    KeyGroups rest = own.withoutHighest(tolerated);
    double toleratedOfRest =
        Math.max(tolerated, tolerance.over(reference.withoutLowest().sum().rate()));
    double spread =
        rest.sum()
            .dividedBy(Math.max(usual, rest.cluster()))
            .surpriseOver(
                new Sample(toleratedOfRest * size, size)
                    .dividedBy(Math.max(usual, reference.ordinary().cluster())));
    return new Finding(stretch, reference.sum(), tolerated, fromEarlier, cluster, overall, spread);
  }
}
