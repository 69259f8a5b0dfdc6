package dev.turnout.comparator.judge;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.evidence.bins.AgeHistogram;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that a side reported on enough of its messages for its other checks to mean anything. */
record MissingOutcomesCheck(JudgedSide judged, Side side) {
  private static final BigDecimal TOLERATED = new BigDecimal("0.01");

  /** A gap in legacy's outcomes stops counting after this many windows with none missing. */
  private static final int RECENT_WINDOWS = 4;

  /** Empty for a side that was sent nothing, and wrote nothing unreadable. */
  Optional<Check> judge() {
    RouteEvidence evidence = judged.evidence;
    CheckLimit limit =
        new CheckLimit("missing", side, TOLERATED.doubleValue(), Check.Unit.FRACTION);
    BinSequence sequence = evidence.bins().routed(side);
    Bin routed = sequence.whole();
    Bin unrouted = judged.unrouted(side);
    long untracked = evidence.count(side, own -> own.untracked);
    double all =
        routed.total(BinCounter.FINISHED)
            + routed.unfinished()
            + routed.total(BinCounter.NAMESAKES)
            + untracked;
    Optional<Check> badLines = badLines(limit, routed, unrouted, untracked);
    if (all == 0 || badLines.isPresent()) {
      return badLines;
    }
    long wait = waitMillis(routed);
    Proportion missing = missing(routed, unrouted, wait);
    if (missing.above(TOLERATED) && !hasRecovered(sequence, wait)) {
      String hint =
          unrouted.total(BinCounter.FINISHED) - unrouted.total(BinCounter.ANONYMOUS)
                      > routed.total(BinCounter.FINISHED)
                  && untracked == 0
              ? " Its outcomes name other ids than the messages have; check the route's `id`."
              : "";
      return Optional.of(
          limit.whole(Verdict.INCONCLUSIVE, missing.rate(), describe(missing, wait) + hint));
    }
    if (Stream.of(routed, unrouted)
        .allMatch(bin -> bin.total(BinCounter.FINISHED) + bin.total(BinCounter.RETRYING) == 0)) {
      return Optional.of(
          limit.unknown(
              "The %s side got %s and has reported no outcome."
                  .formatted(side.label(), ReportText.count(Math.round(all), "message"))));
    }
    if (new Proportion(routed.total(BinCounter.NAMESAKES), all).above(TOLERATED)) {
      return Optional.of(
          limit.unknown(
              "%s on the %s side share an id with another, so one's success can hide another's failure; set the route's `id` to a unique field."
                  .formatted(
                      ReportText.count(Math.round(routed.total(BinCounter.NAMESAKES)), "message"),
                      side.label())));
    }
    Proportion gaps = AttemptGaps.in(routed);
    String detail =
        describe(missing, wait)
            + (gaps.bad() > 0 ? " " + gaps.of("message") + " skip a number in `attempt`." : "");
    Optional<Check> doubt =
        side == Side.LEGACY ? Optional.empty() : new AttemptGaps(judged).doubt();
    return doubt.or(() -> Optional.of(limit.whole(Verdict.PASS, missing.rate(), detail)));
  }

  /** A side that is always somewhat behind is given the time that it usually takes. */
  private long waitMillis(Bin routed) {
    long usual = AgeHistogram.quantile(routed.slots(BinCounter.HEARD), 0.99) * 3 / 2;
    return Math.max(
        judged.limits.maturity().toMillis(),
        Math.min(usual, UnfinishedCheck.deadline(judged.whole())));
  }

  /** Where messages and outcomes cannot be matched, their numbers still have to add up. */
  private Proportion missing(Bin routed, Bin unrouted, long wait) {
    RouteEvidence evidence = judged.evidence;
    SideActivity own = evidence.activity(side);
    long dueBy = Math.min(evidence.span().to(), evidence.span().now() - wait);
    double untracked =
        Math.max(
            0,
            own.untracked.between(evidence.from(side), dueBy)
                - evidence.count(side, all -> all.takenBack));
    double silent = AgeHistogram.atLeast(routed.slots(BinCounter.SILENT), wait);
    double matched = Math.min(unrouted.total(BinCounter.ANONYMOUS), silent);
    return new Proportion(
        silent - matched + Math.max(0, untracked - (unrouted.total(BinCounter.FINISHED) - matched)),
        routed.total(BinCounter.FINISHED) + routed.total(BinCounter.RETRYING) + silent + untracked);
  }

  private boolean hasRecovered(BinSequence sequence, long wait) {
    if (side != Side.LEGACY || sequence.size() == 0) {
      return false;
    }
    long from =
        sequence.start(sequence.size() - 1)
            - wait
            - RECENT_WINDOWS * judged.limits.window().toMillis();
    Bin recent = sequence.sum(from, Long.MAX_VALUE);
    return from > sequence.start(0)
        && recent.total(BinCounter.FINISHED) >= JudgedSide.ENOUGH
        && !new Proportion(
                AgeHistogram.atLeast(recent.slots(BinCounter.SILENT), wait),
                recent.total(BinCounter.FINISHED))
            .above(TOLERATED);
  }

  /** An unreadable line has no time, so any that came after the period began may belong to it. */
  private Optional<Check> badLines(CheckLimit limit, Bin routed, Bin unrouted, long untracked) {
    RouteEvidence evidence = judged.evidence;
    double lines =
        (double) evidence.activity(side).suspectLines.between(evidence.from(side), Long.MAX_VALUE);
    double hidden =
        evidence.activity().hasLedger() ? Math.min(lines, routed.unfinished() + untracked) : lines;
    Proportion unread =
        new Proportion(
            hidden,
            routed.total(BinCounter.FINISHED) + unrouted.total(BinCounter.FINISHED) + hidden);
    BigDecimal most = TOLERATED.min(requireNonNullElse(judged.limits.errorRate(), TOLERATED));
    return unread.above(most)
        ? Optional.of(
            limit.whole(
                Verdict.INCONCLUSIVE,
                unread.rate(),
                "%s from the %s side could not be read, and may hide failures."
                    .formatted(ReportText.count(Math.round(hidden), "line"), side.label())))
        : Optional.empty();
  }

  private String describe(Proportion missing, long wait) {
    return "%s had no outcome from the %s side after %s."
        .formatted(missing.of("message"), side.label(), ReportText.millis((double) wait));
  }
}
