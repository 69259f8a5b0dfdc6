package dev.turnout.comparator.judge.queues;

import dev.turnout.brokers.Topology;
import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.SideActivity;
import dev.turnout.comparator.evidence.TimedCounts;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import java.time.Duration;

/** Checks one side's queue and dead letters, and that messages still reach the side. */
public record TrafficChecks(JudgedSide judged, SideReadings readings, CheckResults results) {
  /** The fraction of the newest messages that may fall back, and of copies that may be skipped. */
  private static final double MOST_FALLBACKS = 0.01;

  private static final double MOST_SKIPPED = 0.5;
  private static final int STALE_WINDOWS = 4;

  public void deadLetters() {
    RouteConfig route = judged.evidence.route();
    Side side = judged.side;
    Long most = judged.limits.dlqArrivals();
    boolean counted = RouteEvidence.hasDlq(route, side);
    if (most == null) {
      if (counted) {
        new DeadLetterCheck(judged, results).judge();
      }
      return;
    }
    CheckLimit limit =
        new CheckLimit("dlq_arrivals", side, most.doubleValue(), Check.Unit.MESSAGES);
    if (counted) {
      results.add(readings.deadLetters().judge(limit, most, judged.limits.window()));
    } else if (side != Side.SHADOW || !RouteEvidence.hasDlq(route, Side.CANDIDATE)) {
      // A shadow often has no dead letters of its own; the limit then waits for the candidate.
      results.add(
          limit.unknown(
              "`dlq_arrivals` is written, but the " + side.label() + " has no `dlq` to count."));
    }
  }

  public void waiting() {
    Topology topology = judged.evidence.route().topology();
    Side side = judged.side;
    boolean queue = topology.queue(side) != null;
    Duration most = judged.limits.queueAge();
    if (most != null && (queue || side != Side.SHADOW || topology.candidate() == null)) {
      CheckLimit limit =
          new CheckLimit("queue_age", side, most.toMillis() / 1000.0, Check.Unit.SECONDS);
      results.add(
          queue
              ? readings.queueAge().judge(limit, most)
              : limit.unknown(
                  "`queue_age` is written, but the " + side.label() + " has no queue."));
    }
    if (queue) {
      readings.consumerPresence().judge(side, judged.limits.noConsumer()).ifPresent(results::add);
    }
  }

  /** Blocks a pass when new messages no longer reach the side, since its successes are then old. */
  public void reach() {
    RouteEvidence evidence = judged.evidence;
    SideActivity own = evidence.activity(judged.side);
    long to = evidence.span().to();
    long window = judged.limits.window().toMillis();
    long lastRouted = Math.max(evidence.from(judged.side), own.lastRouted());
    long from = Math.max(evidence.from(judged.side), Math.min(lastRouted, to) - window);
    long away = own.notDelivered.between(from, to);
    Proportion newest = new Proportion((double) away, (double) away + own.sends.between(from, to));
    boolean shadow = judged.side == Side.SHADOW;
    boolean stopped =
        own.notDelivered.between(lastRouted + (shadow ? EvidenceSpan.SLACK_MILLIS : 1000), to) > 0;
    if (stopped || newest.rate() > (shadow ? MOST_SKIPPED : MOST_FALLBACKS)) {
      String what =
          shadow ? "were not copied to it" : "fell back to legacy, because its queue refused them";
      results.add(
          new CheckLimit(
                  shadow ? "skipped_copies" : "fallback", judged.side, null, Check.Unit.FRACTION)
              .in(
                  new RateSeries.Stretch(from, to, newest),
                  Verdict.INCONCLUSIVE,
                  "Of the newest meant for the %s, %s %s."
                      .formatted(judged.side.label(), newest.of("message"), what)));
    } else if (own.lastRouted() != Long.MIN_VALUE && isPassedBy(own, to, window)) {
      results.add(
          CheckLimit.doubt(
              "recent",
              judged.side,
              "The %s has had no message for %s, while legacy has had many."
                  .formatted(judged.side.label(), ReportText.millis((double) (to - lastRouted)))));
    }
  }

  /** Whether legacy has since had so many messages that this side should have had some too. */
  private boolean isPassedBy(SideActivity own, long to, long window) {
    TimedCounts legacy = judged.evidence.activity(Side.LEGACY).sends;
    long from = judged.evidence.from(judged.side);
    double part =
        Math.min(
            1,
            (double) own.sends.between(from, own.lastRouted())
                / Math.max(1, legacy.between(from, own.lastRouted())));
    return to - own.lastRouted() > STALE_WINDOWS * window
        && part * legacy.between(own.lastRouted() + window, to) >= JudgedSide.ENOUGH;
  }
}
