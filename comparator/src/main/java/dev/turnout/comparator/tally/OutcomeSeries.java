package dev.turnout.comparator.tally;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Counts finished and failed messages by when they ended, for a report's charts. */
final class OutcomeSeries {
  static final class Counts {
    long finished;
    long failed;
  }

  private final long binMillis;
  private final Map<Long, Counts> bins = new HashMap<>();

  /** About 500 bins over the evidence, and from 3 to 900 in a window. */
  OutcomeSeries(Duration window, long evidenceMillis) {
    long perWindow =
        Math.max(3, Math.min(900, window.toMillis() * 500 / Math.max(1, evidenceMillis)));
    binMillis = Math.max(1, window.toMillis() / perWindow);
  }

  void add(long time, boolean failed) {
    Counts counts =
        bins.computeIfAbsent(time - Math.floorMod(time, binMillis), added -> new Counts());
    counts.finished++;
    counts.failed += failed ? 1 : 0;
  }

  long binMillis() {
    return binMillis;
  }

  /** By the time at which they start. */
  Map<Long, Counts> bins() {
    return bins;
  }
}
