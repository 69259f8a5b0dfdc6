package dev.turnout.comparator.judge.equivalence;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.FixedRateLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.UnfinishedCheck;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares the shadow's outcomes, effects and reported rows with those of the same messages on the
 * live side.
 *
 * @param mustProve whether too few pairs are inconclusive, as when only the shadow runs
 */
public record PairCheck(JudgedSide judged, CheckResults results, boolean mustProve) {
  /** A fault could hide in more messages than this, of the route's or of one job type's. */
  private static final double MOST_NOT_COMPARABLE = 0.05;

  private static final double MOST_OF_A_JOB_TYPE = 0.5;

  private static final String IGNORE =
      ", or name the field under `effects.ignore` or `effects.tolerance`";

  /** {@code effect_mismatch} defaults to {@code row_mismatch}. */
  static @Nullable BigDecimal effectLimit(AbortLimits limits) {
    return limits.effectMismatch() == null ? limits.rowMismatch() : limits.effectMismatch();
  }

  /** Inconclusive: the live side may just not report effects, or the new ones may be extra. */
  static Optional<Check> effectsOnOneSide(JudgedSide judged, String name, Side live) {
    return JudgedSide.rate(judged.limits.effectMismatch()) >= 1
        ? Optional.empty()
        : Optional.of(
            new CheckLimit(name, judged.side, null, Check.Unit.FRACTION)
                .unknown(
                    "The %s reports effects, but the %s side has not reported any to compare them with. Have it report its own, or write `abort.effect_mismatch: 100%%` to leave effects unjudged."
                        .formatted(judged.side.label(), live.label())));
  }

  public void judge() {
    JobTypeScope scope =
        judged.whole().withTested(new TroubledPairs(judged.whole(), judged.evidence).resolved());
    Bin all = scope.tested().whole();
    outcomes(scope, all);
    if (mustProve) {
      neverFinished(scope, all);
    }
    if (judged.evidence.route().capture() == null) {
      effects(scope, all);
    } else {
      changes(scope, all);
    }
    if (all.total(BinCounter.ROWS) > 0) {
      MismatchLimit rows =
          mismatch("row_mismatch", judged.limits.rowMismatch(), "reported row", IGNORE);
      add(rows.judge(scope.series(RateDefinition.of(BinCounter.DIFFERING_ROWS, BinCounter.ROWS))));
    }
    unknown(
        "replay",
        all.total(BinCounter.OPEN_REPLAYS),
        "The shadow has not finished the replay of %s, whose rows and effects are unknown until it has.");
    unknown(
        "replay",
        all.total(BinCounter.FAILED_REPLAYS)
                > JudgedSide.rate(judged.limits.outcomeMismatch()) * all.total(BinCounter.PAIRS)
            ? all.total(BinCounter.FAILED_REPLAYS)
            : 0,
        "The replay of %s failed where legacy succeeded.");
    inAnOutage(scope);
  }

  /** Recent differences that an outage may explain do not abort, but they do block a pass. */
  private void inAnOutage(JobTypeScope scope) {
    RateSeries pairs =
        scope.series(RateDefinition.of(BinCounter.DIFFERING_PAIRS, BinCounter.PAIRS));
    if (pairs.size() == 0) {
      return;
    }
    long window = judged.limits.window().toMillis();
    long from =
        mustProve
            ? pairs.endingWith(pairs.size() - 1, window, 1).from()
            : judged.evidence.span().to() - window;
    double undecided = scope.tested().whole().total(BinCounter.UNDECIDED_PAIRS);
    double excused = scope.tested().sum(from, Long.MAX_VALUE).total(BinCounter.OUTAGE_PAIRS);
    Proportion atWorst =
        pairs
            .between(from, Long.MAX_VALUE)
            .plus(new Proportion(undecided + excused, undecided + excused));
    if (atWorst.rate() > JudgedSide.rate(judged.limits.outcomeMismatch())) {
      unknown(
          "outcome_mismatch",
          undecided,
          "On one side only, %s failed; the next outcomes will show whether an outage explains that.");
      unknown(
          "outcome_mismatch",
          undecided > 0 ? 0 : excused,
          "Lately, %s failed on one side only, while both were failing. A pass needs a window without that.");
    }
  }

  /** Unless a pass must be proven, drops an inconclusive check that is within its limit. */
  private void add(Check check) {
    if (mustProve
        || check.status() != Verdict.INCONCLUSIVE
        || requireNonNull(check.observed()) > requireNonNull(check.limit())) {
      results.add(check);
    }
  }

  private void unknown(String name, double messages, String sentence) {
    if (messages > 0) {
      results.add(
          CheckLimit.doubt(
              name,
              Side.SHADOW,
              sentence.formatted(ReportText.count(Math.round(messages), "message"))));
    }
  }

  /** Blocks a pass on even a few runs that never end: they may be every run of some code path. */
  private void neverFinished(JobTypeScope scope, Bin all) {
    long deadline = UnfinishedCheck.deadline(scope);
    Proportion own = overdue(all, deadline, judged.isSilenceReal(Side.SHADOW));
    Proportion legacy = overdue(scope.legacy().whole(), deadline, true);
    if (own.rate() > 3 * legacy.rate() + JudgedSide.rate(judged.limits.outcomeMismatch())
        && !results.has("unfinished", Side.SHADOW)) {
      results.add(
          new CheckLimit("unfinished", Side.SHADOW, null, Check.Unit.FRACTION)
              .whole(
                  Verdict.INCONCLUSIVE,
                  own.rate(),
                  "%s were not finished by the shadow after %s, against %s on legacy. To accept that, write `abort.outcome_mismatch: %s`."
                      .formatted(
                          own.of("message"),
                          ReportText.millis((double) deadline),
                          ReportText.percent(legacy.rate()),
                          JudgedSide.roundedUp(Math.max(own.rate(), 2 / own.total())))));
    }
  }

  private static Proportion overdue(Bin bin, long age, boolean silent) {
    return UnfinishedCheck.olderThan(age, silent).in(bin).sum();
  }

  private void outcomes(JobTypeScope scope, Bin all) {
    AbortLimits limits = judged.limits;
    MismatchLimit mismatch = mismatch("outcome_mismatch", limits.outcomeMismatch(), "outcome", "");
    CheckLimit limit = mismatch.limit();
    double pairs = all.total(BinCounter.PAIRS);
    if (pairs == 0) {
      if (mustProve && limits.outcomeMismatch() != null) {
        results.add(
            limit.unknown(
                "`outcome_mismatch` is written, but no message has finished on both sides."));
      } else if (mustProve
          && all.total(BinCounter.EFFECTS_COUNTED) + all.total(BinCounter.ROWS_COUNTED) > 0) {
        results.add(
            limit.unknown(
                "No message is known to have finished on both sides, so their rows and effects cannot be compared. If both are at work, check that their outcomes give a `message_id`."));
      }
      return;
    }
    Check check =
        mismatch.judge(
            scope.series(RateDefinition.of(BinCounter.DIFFERING_PAIRS, BinCounter.PAIRS)));
    long needed =
        Math.min(
            JudgedSide.ENOUGH,
            limits.errorRate() == null
                ? JudgedSide.ENOUGH
                : FixedRateLimit.needed(limits.errorRate()));
    if (mustProve && check.status() == Verdict.PASS && pairs < needed) {
      check = check.with(Verdict.INCONCLUSIVE, " A pass needs " + needed + ".");
    }
    long excused = Math.round(all.total(BinCounter.OUTAGE_PAIRS));
    add(
        excused == 0
            ? check
            : check.with(
                check.status(),
                " Left out: %s that failed on one side while both were failing."
                    .formatted(ReportText.count(excused, "message"))));
  }

  private MismatchLimit mismatch(
      String name, @Nullable BigDecimal written, String noun, String otherwise) {
    return new MismatchLimit(name, written, noun, "", otherwise, judged.limits.window());
  }

  private void changes(JobTypeScope scope, Bin all) {
    MismatchLimit mismatch =
        mismatch(
            "row_mismatch",
            judged.limits.rowMismatch(),
            "rewound message",
            ", or name the column or call under `capture.ignore`");
    if (all.total(BinCounter.CHANGES) > 0) {
      add(
          mismatch.judge(
              scope.series(RateDefinition.of(BinCounter.DIFFERING_CHANGES, BinCounter.CHANGES))));
    } else if (mustProve && all.total(BinCounter.NOT_COMPARABLE) == 0) {
      results.add(
          mismatch
              .limit()
              .unknown(
                  "No message has been rewound yet. Legacy's workers and the shadow both need `TURNOUT_ROUTE`."));
    }
    if (mustProve) {
      notComparable(scope, MOST_NOT_COMPARABLE)
          .or(
              () ->
                  judged.eachJobType(type -> true).stream()
                      .flatMap(each -> notComparable(each, MOST_OF_A_JOB_TYPE).stream())
                      .findFirst())
          .ifPresent(results::add);
    }
  }

  private static Optional<Check> notComparable(JobTypeScope scope, double most) {
    Bin bin = scope.tested().whole();
    double skipped = bin.total(BinCounter.NOT_COMPARABLE);
    Proportion part = new Proportion(skipped, skipped + bin.total(BinCounter.CHANGES));
    return skipped > most * part.total()
        ? Optional.of(
            new CheckLimit("not_comparable", Side.SHADOW, most, Check.Unit.FRACTION)
                .whole(
                    Verdict.INCONCLUSIVE,
                    part.rate(),
                    part.of(scope.noun())
                        + " could not be compared, which may hide a fault. `turnout compare` gives the reasons."))
        : Optional.empty();
  }

  private void effects(JobTypeScope scope, Bin all) {
    MismatchLimit mismatch =
        mismatch("effect_mismatch", effectLimit(judged.limits), "effect", IGNORE);
    Side live = all.total(BinCounter.RELEASE_PAIRS) > 0 ? Side.CANDIDATE : Side.LEGACY;
    if (all.total(BinCounter.EFFECTS) > 0) {
      add(
          mismatch.judge(
              scope.series(RateDefinition.of(BinCounter.DIFFERING_EFFECTS, BinCounter.EFFECTS))));
    } else if (all.total(BinCounter.UNCOMPARED_EFFECTS) > 0) {
      effectsOnOneSide(judged, "effect_mismatch", live).ifPresent(results::add);
    } else if (mustProve
        && judged.limits.effectMismatch() != null
        && JudgedSide.rate(judged.limits.effectMismatch()) < 1) {
      results.add(
          mismatch
              .limit()
              .unknown("`effect_mismatch` is written, but there were no effects to compare."));
    }
  }
}
