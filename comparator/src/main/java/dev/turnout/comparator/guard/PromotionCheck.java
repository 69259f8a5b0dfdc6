package dev.turnout.comparator.guard;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.PromotionDoubts;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a plan may raise the share. The shadow's pairs or the candidate's keys must prove
 * a failure rate within {@code ratio} times legacy's plus the margin, with nothing in doubt.
 */
final class PromotionCheck {
  /** The significance that a proof needs. With no failures, it takes this / margin messages. */
  private static final double PROVES = 5.5;

  private static final double ENOUGH_LIVE = 60;
  private static final double MOST_NEEDED = 1e9;
  private static final Duration FURTHEST = Duration.ofDays(90);

  /**
   * @param needed how many must be seen; null if the current rate can never be proven
   * @param provenIn null when waiting alone will not complete the proof
   */
  private record Proof(
      Proportion seen, String noun, @Nullable Double needed, @Nullable Duration provenIn) {
    boolean holds() {
      return needed != null && seen.total() >= needed;
    }

    boolean isSoonerThan(Proof other) {
      return provenIn != null && (other.provenIn == null || provenIn.compareTo(other.provenIn) < 0);
    }
  }

  private final RouteEvidence evidence;
  private final Step step;
  private final AbortLimits limits;
  private final double margin;
  private final KeyCensus census;
  private final List<String> doubts;
  private final Proof proof;
  private final Optional<String> doubtOfTheShadow;

  /** {@code byShadow} is whether the shadow runs the same version as the side under test. */
  PromotionCheck(
      RouteEvidence evidence, Step step, KeyCensus census, boolean byShadow, List<String> doubts) {
    this.evidence = evidence;
    this.step = step;
    this.census = census;
    this.doubts = new ArrayList<>(doubts);
    limits = evidence.route().abort();
    margin = limits.margin();
    Proof best = step.isShadow() ? byPairs() : byKeys();
    PromotionDoubts promotionDoubts = new PromotionDoubts(evidence);
    if (!step.isShadow()) {
      promotionDoubts.doubtOfTheCandidate().ifPresent(this.doubts::add);
    }
    boolean needsPairs = !step.isShadow() && byShadow && !best.holds();
    doubtOfTheShadow = needsPairs ? promotionDoubts.doubtOfTheShadow() : Optional.empty();
    if (needsPairs && doubtOfTheShadow.isEmpty()) {
      Proof pairs = byPairs();
      best = pairs.holds() || pairs.isSoonerThan(best) ? pairs : best;
    }
    proof = step.isShadow() ? best : withLiveMessages(best);
  }

  private Bin sum(Side side) {
    return evidence
        .bins()
        .sequence(
            slice -> {
              AbortLimits.JobLimits own = limits.jobs().get(slice.jobType());
              return slice.side() == side
                  && !slice.unrouted()
                  && (own == null || own.errorRate() == null || isOnlyType(slice));
            })
        .whole();
  }

  private boolean isOnlyType(Bins.Slice slice) {
    return limits.jobs().keySet().containsAll(evidence.bins().jobTypes(slice.side()));
  }

  /** Both sides ran the same messages, so each pair is evidence, whatever its key. */
  private Proof byPairs() {
    Bin shadow = evidence.bins().total(Side.SHADOW);
    Proportion seen = Proportion.in(shadow, BinCounter.DIFFERING_PAIRS, BinCounter.PAIRS);
    double failureRate = Proportion.in(shadow, BinCounter.FAILED, BinCounter.FINISHED).rate();
    double accepted = JudgedSide.rate(limits.outcomeMismatch());
    double bound = Math.min(1, margin + accepted + (limits.ratio() - 1) * failureRate);
    Double needed = needed(seen, seen.rate() < bound ? seen.significanceAt(bound) : 0);
    return new Proof(seen, "pair", needed, atThisPace(Side.SHADOW, seen.total(), needed));
  }

  /** A key's messages share a side and tend to fail together, so only its first one counts. */
  private Proof byKeys() {
    Bin candidate = sum(Side.CANDIDATE);
    Bin legacy = sum(Side.LEGACY);
    Proportion seen = Proportion.in(candidate, BinCounter.FIRST_FAILED, BinCounter.FIRST);
    Proportion onLegacy = Proportion.in(legacy, BinCounter.FIRST_FAILED, BinCounter.FIRST);
    Double needed = needed(seen, significanceBelow(seen, onLegacy));
    Duration provenIn = null;
    if (needed != null) {
      double messages = census.messagesFor((needed - seen.total()) / step.fraction());
      provenIn =
          seen.total() >= needed
              ? Duration.ZERO
              : atThisPace(Side.CANDIDATE, census.messages(), census.messages() + messages);
    }
    return new Proof(seen, "key", needed, provenIn);
  }

  /** Tests the counts against the likeliest true rates that put the candidate at the limit. */
  private double significanceBelow(Proportion seen, Proportion legacy) {
    if (seen.rate() >= limits.ratio() * legacy.rate() + margin) {
      return 0;
    }
    DoubleUnaryOperator significance =
        rate ->
            legacy.significanceAt(rate)
                + seen.significanceAt(Math.min(1, limits.ratio() * rate + margin));
    double low = 0;
    double high = legacy.rate();
    for (int round = 0; round < 40; round++) {
      double third = (high - low) / 3;
      if (significance.applyAsDouble(low + third) < significance.applyAsDouble(high - third)) {
        high -= third;
      } else {
        low += third;
      }
    }
    return significance.applyAsDouble(low);
  }

  /** The count that gives enough significance; at least what shows a fault at the margin. */
  private @Nullable Double needed(Proportion seen, double significance) {
    double least = Math.ceil(PROVES / limits.margin());
    if (seen.bad() == 0) {
      return least;
    }
    double needed = Math.ceil(seen.total() * PROVES / significance);
    return needed > MOST_NEEDED ? null : Math.max(least, needed);
  }

  /** Whatever the shadow has shown, the candidate must also have finished some live messages. */
  private Proof withLiveMessages(Proof best) {
    Bin live = evidence.bins().routed(Side.CANDIDATE).whole();
    double needed = Math.min(ENOUGH_LIVE, Math.ceil(PROVES / limits.margin()));
    double finished = live.total(BinCounter.FINISHED);
    Proof ran =
        new Proof(
            new Proportion(live.total(BinCounter.FAILED), finished),
            "message",
            needed,
            atThisPace(Side.CANDIDATE, finished, needed));
    return !ran.holds() && (best.holds() || best.isSoonerThan(ran)) ? ran : best;
  }

  private @Nullable Duration atThisPace(Side side, double have, @Nullable Double needed) {
    if (needed == null || have == 0) {
      return null;
    }
    double millis =
        Math.max(0, needed - have) / have * (evidence.span().now() - evidence.from(side));
    return millis > FURTHEST.toMillis() ? null : Duration.ofMillis(Math.round(millis));
  }

  boolean proven() {
    return step.compares() && proof.holds() && doubts.isEmpty();
  }

  /** The estimated time until the proof is complete; null if waiting will not complete it. */
  @Nullable Duration provenIn() {
    return step.compares() && (doubts.isEmpty() || !proof.holds()) ? proof.provenIn() : null;
  }

  Check check() {
    Double needed = step.compares() ? proof.needed() : null;
    return new CheckLimit("promotion", step.side(), needed, Check.Unit.MESSAGES)
        .whole(proven() ? Verdict.PASS : Verdict.INCONCLUSIVE, proof.seen().total(), detail());
  }

  private String detail() {
    if (!step.compares()) {
      return "At share 100 legacy has no traffic to compare with.";
    }
    String claim =
        "that the %s fails at most %s times as often as legacy, plus %s"
            .formatted(
                step.side().label(),
                ReportText.rounded(limits.ratio()),
                ReportText.percent(margin));
    String seen =
        "%s of %s %s"
            .formatted(
                ReportText.number(Math.round(proof.seen().bad())),
                ReportText.count(Math.round(proof.seen().total()), proof.noun()),
                proof.noun().equals("pair") ? "differ" : "failed");
    Double needed = proof.needed();
    if (proof.holds()) {
      return doubts.isEmpty()
          ? "It is proven %s: %s.".formatted(claim, seen)
          : "The plan waits while this is in doubt: " + doubts.get(0);
    } else if (needed == null) {
      return "It cannot be proven %s, unless it gets better: %s.".formatted(claim, seen);
    }
    return "It takes about %s to prove %s; so far %s.%s"
        .formatted(ReportText.count(Math.round(needed), proof.noun()), claim, seen, obstacle());
  }

  private String obstacle() {
    if (doubtOfTheShadow.isPresent()) {
      return " The shadow's pairs do not count until it catches up, or `turnout resume` starts afresh: "
          + doubtOfTheShadow.get();
    }
    if (proof.provenIn() != null || !census.isTelling()) {
      return "";
    }
    if (step.isShadow()) {
      return " Messages need an id that their outcomes give too.";
    }
    if (2 * census.keys() > census.messages()
        && evidence.count(Side.CANDIDATE, own -> own.sends) > 0) {
      return " At this pace that takes over 90 days.";
    }
    String keys = " The route has shown " + ReportText.count(census.keys(), "key");
    return evidence.count(Side.CANDIDATE, own -> own.sends) == 0
        ? keys
            + ", and none of them is the candidate's at share "
            + step.share()
            + "; start the plan at a higher step."
        : keys
            + " and few new ones come, so this step will not be proven: mirror to the shadow, or widen `abort.margin`.";
  }
}
