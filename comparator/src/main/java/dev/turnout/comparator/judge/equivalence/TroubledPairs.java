package dev.turnout.comparator.judge.equivalence;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.FailureCount;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.TimedCounts;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.judge.UnfinishedCheck;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.messages.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Classifies the pairs that differ while both sides fail more than usual. A shared outage hits
 * either side about as often, whereas a difference in their code mostly hits one.
 */
record TroubledPairs(JobTypeScope scope, RouteEvidence evidence) {
  /** An episode of such pairs is over once this many windows pass without one. */
  private static final int CALM_WINDOWS = 4;

  private static final double MOST_LOPSIDED = 4;

  /** A short outage may split this many pairs one way only, at one pair for every ten failures. */
  private static final double MOST_AT_ONE_EDGE = 4;

  private static final double FAILURES_PER_EDGE_PAIR = 10;

  /** The shadow's bins, with each such pair counted as differing, undecided or due to an outage. */
  BinSequence resolved() {
    BinSequence sequence = scope.tested();
    if (troubled(sequence.whole()) == 0) {
      return sequence;
    }
    List<Integer> bins =
        IntStream.range(0, sequence.size())
            .filter(i -> troubled(sequence.bin(i)) > 0)
            .boxed()
            .toList();
    Map<Integer, BinCounter> events = new HashMap<>();
    for (int first = 0, last = 0; last < bins.size(); last++) {
      long end = sequence.start(bins.get(last));
      if (last + 1 == bins.size() || sequence.start(bins.get(last + 1)) - end > calm()) {
        BinCounter event = decide(sequence.start(bins.get(first)), end);
        bins.subList(first, last + 1).forEach(i -> events.put(i, event));
        first = last + 1;
      }
    }
    return sequence.map(
        i -> events.containsKey(i) ? countedAs(sequence.bin(i), events.get(i)) : sequence.bin(i));
  }

  private long calm() {
    return CALM_WINDOWS * scope.limits().window().toMillis();
  }

  /** Classifies one episode, given the starts of its first and last bins. */
  private BinCounter decide(long first, long last) {
    long width = Bins.width(scope.limits().window());
    Bin episode = scope.tested().sum(first - width, last + width + 1);
    if (pointsBothWays(episode)) {
      return BinCounter.OUTAGE_PAIRS;
    }
    // Pairs that failed on the other side may still be in a backlog, or outside the period.
    Bin both = scope.legacy().sum(first - width, last + width + 1).add(episode, 1);
    long deadline = UnfinishedCheck.deadline(scope);
    boolean waiting =
        both.unfinished() > UnfinishedCheck.olderThan(deadline, true).in(both).sum().bad();
    return waiting || isCut(first, last, width) || evidence.span().now() - last <= calm()
        ? BinCounter.UNDECIDED_PAIRS
        : BinCounter.DIFFERING_PAIRS;
  }

  /** Whether the episode touches an end of the period, and the shadow had messages beyond it. */
  private boolean isCut(long first, long last, long width) {
    EvidenceSpan span = evidence.span();
    TimedCounts sends = evidence.activity(Side.SHADOW).sends;
    return (first < span.from() + width
            && sends.between(span.from() - width, span.from() - 1000) > 0)
        || (last >= span.to() - 2 * width && sends.between(span.to(), span.to() + width) > 0);
  }

  private boolean pointsBothWays(Bin episode) {
    double onLive = episode.count(BinCounter.TROUBLED_PAIRS, 0);
    double onShadow = episode.count(BinCounter.TROUBLED_PAIRS, 1);
    double unusual =
        episode.total(BinCounter.FAILED)
            - 2 * FailureCount.usualRate(scope.tested()) * episode.total(BinCounter.FINISHED);
    double atOneEdge = Math.min(MOST_AT_ONE_EDGE, Math.max(0, unusual) / FAILURES_PER_EDGE_PAIR);
    // An outage's start may have been recognised while its end gave troubled pairs, or vice versa.
    double surplus =
        onShadow
            - onLive
            + episode.count(BinCounter.OUTAGE_PAIRS, 1)
            - episode.count(BinCounter.OUTAGE_PAIRS, 0);
    return Math.max(onShadow, onLive) <= MOST_LOPSIDED * Math.min(onShadow, onLive) + atOneEdge
        || Math.abs(surplus) <= episode.total(BinCounter.OUTAGE_PAIRS) / MOST_LOPSIDED;
  }

  private static Bin countedAs(Bin bin, BinCounter event) {
    Bin counted = bin.copy();
    counted.add(event, 0, troubled(bin));
    if (event == BinCounter.DIFFERING_PAIRS) {
      counted.add(BinCounter.PAIRS, 0, troubled(bin));
    }
    return counted;
  }

  private static double troubled(Bin bin) {
    return bin.total(BinCounter.TROUBLED_PAIRS);
  }
}
