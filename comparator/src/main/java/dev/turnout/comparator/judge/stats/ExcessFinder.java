package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.report.ReportText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds stretches of time in which the tested side has more bad messages than legacy's explain. */
public final class ExcessFinder {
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
  public record Finding(
      RateSeries.Stretch stretch,
      Proportion legacy,
      double tolerated,
      boolean earlier,
      double cluster,
      double overall,
      double spread) {

    public double significance() {
      return Math.max(overall, spread);
    }

    public Proportion tested() {
      return stretch.sample();
    }

    /** Such as {@code against 2% on legacy}. */
    public String against() {
      return "against "
          + ReportText.percent(legacy.rate())
          + (earlier ? " on legacy earlier" : " on legacy");
    }

    public boolean aborts(double significance) {
      return significance >= Significance.ABORTS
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
  public record Tolerance(double ratio, double allowance, double leastCluster, boolean keysDiffer) {
    public double over(double rate) {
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

  private final JobTypeScope scope;
  private final RateDefinition onLegacy;
  private final RateSeries tested;
  private final RateSeries legacy;
  private final KeyGroupCounts earlier;
  private final Tolerance tolerance;
  private @Nullable KeyGroupCounts pooled;

  private ExcessFinder(
      JobTypeScope scope, RateSeries tested, RateDefinition onLegacy, Tolerance tolerance) {
    this.scope = scope;
    this.onLegacy = onLegacy;
    this.tested = tested;
    this.tolerance = tolerance;
    legacy = new RateSeries(scope.legacy(), onLegacy, scope.limits().window());
    earlier = onLegacy.in(scope.earlier());
  }

  /** The stretches, anywhere in the period, that may be significant enough to abort. */
  public static List<Finding> anywhere(
      JobTypeScope scope, RateDefinition tested, RateDefinition legacy, Tolerance tolerance) {
    RateSeries series = scope.series(tested);
    return series.whole().bad() < FEWEST_TO_ABORT
        ? List.of()
        : new ExcessFinder(scope, series, legacy, tolerance).find(0, Significance.ABORTS);
  }

  /** The most significant of the stretches that end with the newest messages. */
  public static Optional<Finding> lately(
      JobTypeScope scope, RateDefinition tested, RateDefinition legacy, Tolerance tolerance) {
    RateSeries series = scope.series(tested);
    return series.whole().bad() <= 0
        ? Optional.empty()
        : new ExcessFinder(scope, series, legacy, tolerance)
            .find(series.size() - 1, Significance.DELAYS).stream()
                .filter(found -> found.significance() >= Significance.DELAYS)
                .filter(
                    found ->
                        found.tested().rate() - found.tolerated()
                            >= scope.limits().margin() * LAPSES_BELOW)
                .max(Comparator.comparingDouble(Finding::significance));
  }

  /** The finding for the whole period, significant or not. */
  public static Finding throughout(
      JobTypeScope scope, RateDefinition tested, RateDefinition legacy, Tolerance tolerance) {
    RateSeries series = scope.series(tested);
    return new ExcessFinder(scope, series, legacy, tolerance).examine(series.all());
  }

  private record Suspect(RateSeries.Stretch stretch, double significance) {}

  private List<Finding> find(int firstEnd, double least) {
    List<Finding> findings = new ArrayList<>();
    long period =
        tested.sequence.start(tested.size() - 1) - tested.sequence.start(0) + tested.width();
    for (long length : LENGTHS) {
      boolean whole = length * tested.width() >= period;
      List<Suspect> suspects = new ArrayList<>();
      for (int end = firstEnd; end < tested.size(); end++) {
        RateSeries.Stretch stretch =
            tested.endingWith(end, whole ? period : length * tested.width(), 0);
        double significance = roughSignificance(stretch);
        if (significance >= least) {
          suspects.add(new Suspect(stretch, significance));
        }
      }
      suspects.sort(Comparator.comparingDouble(suspect -> -suspect.significance()));
      for (int look = 0; look < CLOSER_LOOKS && !suspects.isEmpty(); look++) {
        RateSeries.Stretch next = suspects.get(0).stretch();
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
  private double roughSignificance(RateSeries.Stretch stretch) {
    if (stretch.sample().bad() <= 0) {
      return 0;
    }
    Proportion then = legacy.between(stretch.from(), stretch.to());
    return stretch
        .sample()
        .significanceOver(
            isTooFew(stretch.sample(), then.total())
                ? toleratedByEarlier(then.rate(), pooled().sum().rate())
                : new Proportion(tolerance.over(then.rate()) * then.total(), then.total()));
  }

  private static boolean isTooFew(Proportion own, double legacyTotal) {
    return legacyTotal < Math.min(own.total() / 4, ENOUGH_ON_LEGACY);
  }

  /** Legacy's figures from other times may be of other traffic, so the tolerance is wider. */
  private Proportion toleratedByEarlier(double rateThen, double usual) {
    double total = pooled().sum().total();
    Tolerance wider =
        new Tolerance(
            2 * tolerance.ratio(), tolerance.allowance() + 2 * scope.limits().margin(), 1, false);
    return new Proportion(Math.max(tolerance.over(rateThen), wider.over(usual)) * total, total);
  }

  /** Legacy's rate for the stretch's mix of job types, or its overall rate if that is higher. */
  private double usualFor(RateSeries.Stretch stretch) {
    double overall = pooled().sum().rate();
    double expected = 0;
    double total = 0;
    for (JobTypeScope part : scope.parts().get()) {
      Proportion known = onLegacy.in(part.reference()).sum();
      double messages = part.series(onLegacy).between(stretch.from(), stretch.to()).total();
      expected += messages * (known.total() < JudgedSide.ENOUGH ? overall : known.rate());
      total += messages;
    }
    return Math.max(overall, new Proportion(expected, total).rate());
  }

  private KeyGroupCounts pooled() {
    if (pooled == null) {
      pooled = earlier.plus(legacy.groups(Long.MIN_VALUE, Long.MAX_VALUE));
    }
    return pooled;
  }

  private Finding examine(RateSeries.Stretch stretch) {
    KeyGroupCounts own = tested.groups(stretch.from(), stretch.to());
    KeyGroupCounts then = legacy.groups(stretch.from(), stretch.to());
    double legacyTotal = legacy.between(stretch.from(), stretch.to()).total();
    boolean fromEarlier = isTooFew(stretch.sample(), legacyTotal);
    KeyGroupCounts reference = fromEarlier ? pooled() : then;
    double rate =
        Math.max(then.sum().rate(), new LagAdjustment(tested, legacy, stretch).legacyRate());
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
    double overall = own.sum().significanceOver(new Proportion(tolerated * size, size)) / cluster;

    KeyGroupCounts rest = own.withoutHighest(tolerated);
    double toleratedOfRest =
        Math.max(tolerated, tolerance.over(reference.withoutLowest().sum().rate()));
    double spread =
        rest.sum()
            .dividedBy(Math.max(usual, rest.cluster()))
            .significanceOver(
                new Proportion(toleratedOfRest * size, size)
                    .dividedBy(Math.max(usual, reference.ordinary().cluster())));
    return new Finding(stretch, reference.sum(), tolerated, fromEarlier, cluster, overall, spread);
  }
}
