package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Track;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Decides on the pairs that differ while both sides fail more than usual. Trouble that they share
 * hits either side about as often. A difference in their code points one way.
 */
final class SharedTrouble {
  /** Trouble is over once this many windows have passed without it. */
  private static final int CALM_WINDOWS = 4;

  private static final double MOST_LOPSIDED = 4;

  private SharedTrouble() {}

  /** The shadow's track, with each such pair counted as differing, undecided or of an outage. */
  static Track resolve(Scope scope, long now) {
    Track track = scope.tested();
    if (troubled(track.whole()) == 0) {
      return track;
    }
    long calm = CALM_WINDOWS * scope.limits().window().toMillis();
    List<Integer> bins =
        IntStream.range(0, track.size()).filter(i -> troubled(track.bin(i)) > 0).boxed().toList();
    Map<Integer, Event> events = new HashMap<>();
    for (int first = 0, last = 0; last < bins.size(); last++) {
      long end = track.start(bins.get(last));
      if (last + 1 == bins.size() || track.start(bins.get(last + 1)) - end > calm) {
        Event event = decide(scope, track.start(bins.get(first)), end + 1, now - end > calm);
        bins.subList(first, last + 1).forEach(i -> events.put(i, event));
        first = last + 1;
      }
    }
    return track.map(
        i -> events.containsKey(i) ? countedAs(track.bin(i), events.get(i)) : track.bin(i));
  }

  private static Event decide(Scope scope, long from, long to, boolean over) {
    Bin spell = scope.tested().sum(from, to);
    double onShadow = spell.total(Event.TROUBLED_ON_SHADOW);
    double onLive = spell.total(Event.TROUBLED_ON_LIVE);
    if (Math.max(onShadow, onLive) <= MOST_LOPSIDED * Math.min(onShadow, onLive)) {
      return Event.OUTAGE_PAIRS;
    }
    // The pairs that point the other way may still be in a backlog.
    boolean complete = spell.unfinished() + scope.legacy().sum(from, to).unfinished() == 0;
    return over && complete ? Event.DIFFERING_PAIRS : Event.UNDECIDED_PAIRS;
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
    return bin.total(Event.TROUBLED_ON_SHADOW) + bin.total(Event.TROUBLED_ON_LIVE);
  }
}
