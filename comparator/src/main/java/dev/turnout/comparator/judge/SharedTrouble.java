package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.Sends;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.evidence.Spell;
import dev.turnout.comparator.evidence.Track;
import dev.turnout.messages.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Classifies the pairs that differ while both sides fail more than usual. A shared outage hits
 * either side about as often, whereas a difference in their code mostly hits one.
 */
record SharedTrouble(Scope scope, RouteEvidence evidence) {
  /** An episode of such pairs is over once this many windows pass without one. */
  private static final int CALM_WINDOWS = 4;

  private static final double MOST_LOPSIDED = 4;

  /** A short outage may split this many pairs one way only, at one pair for every ten failures. */
  private static final double MOST_AT_ONE_EDGE = 4;

  private static final double FAILURES_PER_EDGE_PAIR = 10;

  /** The shadow's bins, with each such pair counted as differing, undecided or due to an outage. */
  Track resolved() {
    Track track = scope.tested();
    if (troubled(track.whole()) == 0) {
      return track;
    }
    List<Integer> bins =
        IntStream.range(0, track.size()).filter(i -> troubled(track.bin(i)) > 0).boxed().toList();
    Map<Integer, Event> events = new HashMap<>();
    for (int first = 0, last = 0; last < bins.size(); last++) {
      long end = track.start(bins.get(last));
      if (last + 1 == bins.size() || track.start(bins.get(last + 1)) - end > calm()) {
        Event event = decide(track.start(bins.get(first)), end);
        bins.subList(first, last + 1).forEach(i -> events.put(i, event));
        first = last + 1;
      }
    }
    return track.map(
        i -> events.containsKey(i) ? countedAs(track.bin(i), events.get(i)) : track.bin(i));
  }

  private long calm() {
    return CALM_WINDOWS * scope.limits().window().toMillis();
  }

  /** Classifies one episode, given the starts of its first and last bins. */
  private Event decide(long first, long last) {
    long width = Bins.width(scope.limits().window());
    Bin spell = scope.tested().sum(first - width, last + width + 1);
    if (pointsBothWays(spell)) {
      return Event.OUTAGE_PAIRS;
    }
    // Pairs that failed on the other side may still be in a backlog, or outside the period.
    Bin both = scope.legacy().sum(first - width, last + width + 1).add(spell, 1);
    long deadline = UnfinishedCheck.deadline(scope);
    boolean waiting =
        both.unfinished() > UnfinishedCheck.olderThan(deadline, true).in(both).sum().bad();
    return waiting || isCut(first, last, width) || evidence.span().now() - last <= calm()
        ? Event.UNDECIDED_PAIRS
        : Event.DIFFERING_PAIRS;
  }

  /** Whether the episode touches an end of the period, and the shadow had messages beyond it. */
  private boolean isCut(long first, long last, long width) {
    Span span = evidence.span();
    Sends sends = evidence.activity().of(Side.SHADOW).sends;
    return (first < span.from() + width
            && sends.between(span.from() - width, span.from() - 1000) > 0)
        || (last >= span.to() - 2 * width && sends.between(span.to(), span.to() + width) > 0);
  }

  private boolean pointsBothWays(Bin spell) {
    double onLive = spell.count(Event.TROUBLED_PAIRS, 0);
    double onShadow = spell.count(Event.TROUBLED_PAIRS, 1);
    double unusual =
        spell.total(Event.FAILED)
            - 2 * Spell.usualRate(scope.tested()) * spell.total(Event.FINISHED);
    double atOneEdge = Math.min(MOST_AT_ONE_EDGE, Math.max(0, unusual) / FAILURES_PER_EDGE_PAIR);
    // An outage's start may have been recognised while its end gave troubled pairs, or vice versa.
    double surplus =
        onShadow - onLive + spell.count(Event.OUTAGE_PAIRS, 1) - spell.count(Event.OUTAGE_PAIRS, 0);
    return Math.max(onShadow, onLive) <= MOST_LOPSIDED * Math.min(onShadow, onLive) + atOneEdge
        || Math.abs(surplus) <= spell.total(Event.OUTAGE_PAIRS) / MOST_LOPSIDED;
  }

  private static Bin countedAs(Bin bin, Event event) {
    Bin counted = bin.copy();
    counted.add(event, 0, troubled(bin));
    if (event == Event.DIFFERING_PAIRS) {
      counted.add(Event.PAIRS, 0, troubled(bin));
    }
    return counted;
  }

  private static double troubled(Bin bin) {
    return bin.total(Event.TROUBLED_PAIRS);
  }
}
