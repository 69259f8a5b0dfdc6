package dev.turnout.comparator.judge;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.Ages;
import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.evidence.Track;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that a side reported on enough of its messages for its other checks to mean anything. */
record Missing(Trial trial, Side side) {
  private static final BigDecimal TOLERATED = new BigDecimal("0.01");

  /** A gap in legacy's outcomes stops counting after this many windows with none missing. */
  private static final int RECENT_WINDOWS = 4;

  /** Empty for a side that was sent nothing, and wrote nothing unreadable. */
  Optional<Check> judge() {
    RouteEvidence evidence = trial.evidence;
    Limit limit = new Limit("missing", side, TOLERATED.doubleValue(), Check.Unit.FRACTION);
    Track track = evidence.tally().bins().track(lane -> lane.side() == side && !lane.stray());
    Bin routed = track.whole();
    Bin strays = trial.strays(side);
    long untracked = evidence.count(side, own -> own.untracked);
    double all =
        routed.total(Event.FINISHED)
            + routed.unfinished()
            + routed.total(Event.NAMESAKES)
            + untracked;
    Optional<Check> badLines = badLines(limit, routed, strays, untracked);
    if (all == 0 || badLines.isPresent()) {
      return badLines;
    }
    long wait = waitMillis(routed);
    Sample missing = missing(routed, strays, wait);
    if (missing.above(TOLERATED) && !hasRecovered(track, wait)) {
      String hint =
          strays.total(Event.FINISHED) - strays.total(Event.ANONYMOUS)
                      > routed.total(Event.FINISHED)
                  && untracked == 0
              ? " Its outcomes name other ids than the messages have; check the route's `id`."
              : "";
      return Optional.of(
          limit.whole(Verdict.INCONCLUSIVE, missing.rate(), describe(missing, wait) + hint));
    }
    if (Stream.of(routed, strays)
        .allMatch(bin -> bin.total(Event.FINISHED) + bin.total(Event.RETRYING) == 0)) {
      return Optional.of(
          limit.unknown(
              "The %s side got %s and has reported no outcome."
                  .formatted(side.label(), Words.count(Math.round(all), "message"))));
    }
    if (new Sample(routed.total(Event.NAMESAKES), all).above(TOLERATED)) {
      return Optional.of(
          limit.unknown(
              "%s on the %s side share an id with another, so one's success can hide another's failure; set the route's `id` to a unique field."
                  .formatted(
                      Words.count(Math.round(routed.total(Event.NAMESAKES)), "message"),
                      side.label())));
    }
    return Optional.of(limit.whole(Verdict.PASS, missing.rate(), describe(missing, wait)));
  }

  /** A side that is always somewhat behind is given the time that it usually takes. */
  private long waitMillis(Bin routed) {
    long usual = Ages.quantile(routed.slots(Event.HEARD), 0.99) * 3 / 2;
    return Math.max(
        trial.limits.maturity().toMillis(),
        Math.min(usual, UnfinishedCheck.deadline(trial.whole())));
  }

  /** Where messages and outcomes cannot be matched, their numbers still have to add up. */
  private Sample missing(Bin routed, Bin strays, long wait) {
    RouteEvidence evidence = trial.evidence;
    SideActivity own = evidence.activity().of(side);
    long dueBy = Math.min(evidence.span().to(), evidence.span().now() - wait);
    double untracked =
        Math.max(
            0,
            own.untracked.between(evidence.from(side), dueBy)
                - evidence.count(side, all -> all.takenBack));
    double silent = Ages.atLeast(routed.slots(Event.SILENT), wait);
    double matched = Math.min(strays.total(Event.ANONYMOUS), silent);
    return new Sample(
        silent - matched + Math.max(0, untracked - (strays.total(Event.FINISHED) - matched)),
        routed.total(Event.FINISHED) + routed.total(Event.RETRYING) + silent + untracked);
  }

  private boolean hasRecovered(Track track, long wait) {
    if (side != Side.LEGACY || track.size() == 0) {
      return false;
    }
    long from =
        track.start(track.size() - 1) - wait - RECENT_WINDOWS * trial.limits.window().toMillis();
    Bin recent = track.sum(from, Long.MAX_VALUE);
    return from > track.start(0)
        && recent.total(Event.FINISHED) >= Trial.ENOUGH
        && !new Sample(Ages.atLeast(recent.slots(Event.SILENT), wait), recent.total(Event.FINISHED))
            .above(TOLERATED);
  }

  /** An unreadable line has no time, so any that came after the period began may belong to it. */
  private Optional<Check> badLines(Limit limit, Bin routed, Bin strays, long untracked) {
    RouteEvidence evidence = trial.evidence;
    double lines =
        (double)
            evidence.activity().of(side).suspectLines.between(evidence.from(side), Long.MAX_VALUE);
    double hidden =
        evidence.activity().hasLedger() ? Math.min(lines, routed.unfinished() + untracked) : lines;
    Sample unread =
        new Sample(hidden, routed.total(Event.FINISHED) + strays.total(Event.FINISHED) + hidden);
    BigDecimal most = TOLERATED.min(requireNonNullElse(trial.limits.errorRate(), TOLERATED));
    return unread.above(most)
        ? Optional.of(
            limit.whole(
                Verdict.INCONCLUSIVE,
                unread.rate(),
                "%s from the %s side could not be read, and may hide failures."
                    .formatted(Words.count(Math.round(hidden), "line"), side.label())))
        : Optional.empty();
  }

  private String describe(Sample missing, long wait) {
    return "%s had no outcome from the %s side after %s."
        .formatted(missing.of("message"), side.label(), Words.millis((double) wait));
  }
}
