package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Track;
import java.time.Duration;
import java.util.Arrays;

/** Running totals of one {@link Rate} over a sequence of bins, to get any stretch's counts fast. */
final class Series {
  /** The messages routed from one time until another. */
  record Stretch(long from, long to, Sample sample) {}

  final Track track;
  private final Rate rate;
  private final long width;
  private final double[] bad;
  private final double[] total;

  Series(Track track, Rate rate, Duration window) {
    this.track = track;
    this.rate = rate;
    width = Bins.width(window);
    bad = new double[track.size() + 1];
    total = new double[track.size() + 1];
    for (int i = 0; i < track.size(); i++) {
      bad[i + 1] = bad[i] + sum(rate.bad().apply(track.bin(i)));
      total[i + 1] = total[i] + sum(rate.total().apply(track.bin(i)));
    }
  }

  private static double sum(double[] slots) {
    double sum = 0;
    for (double slot : slots) {
      sum += slot;
    }
    return sum;
  }

  int size() {
    return track.size();
  }

  long width() {
    return width;
  }

  Sample whole() {
    return of(0, size());
  }

  /** The counts of the bins from index {@code from}, inclusive, to {@code to}, exclusive. */
  Sample of(int from, int to) {
    return new Sample(bad[to] - bad[from], total[to] - total[from]);
  }

  Sample between(long from, long to) {
    return of(track.indexOf(from), track.indexOf(to));
  }

  /** The stretch of that length up to bin {@code last}, extended back to {@code least} items. */
  Stretch endingWith(int last, long length, double least) {
    long to = track.start(last) + width;
    int first = Math.min(last, track.indexOf(to - length));
    if (total[last + 1] - total[first] < least) {
      int found = Arrays.binarySearch(total, 0, first + 1, total[last + 1] - least);
      first = Math.max(0, found >= 0 ? found : -found - 2);
    }
    return new Stretch(track.start(first), to, of(first, last + 1));
  }

  /** The whole series, which must not be empty. */
  Stretch all() {
    return endingWith(size() - 1, Long.MAX_VALUE / 2, 0);
  }

  /** The counts by group of keys, scaled down to the messages that the guard really sampled. */
  KeyGroups groups(long from, long to) {
    KeyGroups groups = new KeyGroups();
    for (int i = track.indexOf(from); i < track.indexOf(to); i++) {
      groups.add(rate.bad().apply(track.bin(i)), rate.total().apply(track.bin(i)));
    }
    return groups.dividedBy(weight(from, to));
  }

  /** How many messages each sampled one stands for. */
  double weight(long from, long to) {
    double lost = sum(track.slots(Event.SAMPLING, from, to));
    if (lost == 0) {
      return 1;
    }
    Bin all = track.sum(from, to);
    return 1 + lost / (all.total(Event.FINISHED) + all.unfinished());
  }
}
