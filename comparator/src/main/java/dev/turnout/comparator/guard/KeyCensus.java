package dev.turnout.comparator.guard;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Finds each key's first message, and estimates how many more new keys will come. */
final class KeyCensus {
  /** Keys whose low 24 bits collide count as one, which costs evidence but favours no side. */
  private static final int KEY_MASK = (1 << 24) - 1;

  private static final int FEWEST_TO_TELL = 128;
  private static final int MARKS_PER_DOUBLING = 4;
  private static final int MOST_DOUBLINGS = 30;

  private final RoaringBitmap seen = new RoaringBitmap();

  /** The number of keys seen each time the message count grew by a quarter of a doubling. */
  private final List<Long> marks = new ArrayList<>();

  private long messages;
  private long keys;
  private double nextMark = 1;

  /** Returns whether the key is new. */
  boolean add(long key) {
    boolean first = seen.checkedAdd((int) key & KEY_MASK);
    messages++;
    keys += first ? 1 : 0;
    while (messages >= nextMark) {
      mark(keys);
    }
    return first;
  }

  private void mark(long keysSoFar) {
    marks.add(keysSoFar);
    nextMark = Math.pow(2, (double) marks.size() / MARKS_PER_DOUBLING);
  }

  long keys() {
    return keys;
  }

  double messages() {
    return (double) messages;
  }

  boolean isTelling() {
    return messages >= FEWEST_TO_TELL;
  }

  /** Estimates the messages needed for that many new keys; infinite if unknown or unreachable. */
  double messagesFor(double moreKeys) {
    if (!isTelling()) {
      return Double.POSITIVE_INFINITY;
    }
    int last = marks.size() - 1;
    double gain = (double) (marks.get(last) - marks.get(last - MARKS_PER_DOUBLING));
    double before =
        (double) (marks.get(last - MARKS_PER_DOUBLING) - marks.get(last - 2 * MARKS_PER_DOUBLING));
    // Each doubling of the messages brings this many times the new keys of the one before.
    double growth = Math.min(2, gain / Math.max(1, before));
    gain *=
        Math.pow(
            growth,
            Math.log(messages / Math.pow(2, (double) last / MARKS_PER_DOUBLING)) / Math.log(2));
    double left = moreKeys;
    for (int doublings = 0; doublings < MOST_DOUBLINGS; doublings++) {
      gain *= growth;
      if (gain >= left) {
        return messages * (Math.pow(2, doublings) * (1 + left / gain) - 1);
      }
      left -= gain;
    }
    return Double.POSITIVE_INFINITY;
  }

  void write(DataOutput out) throws IOException {
    seen.serialize(out);
    out.writeLong(messages);
    out.writeLong(keys);
    out.writeInt(marks.size());
    for (long mark : marks) {
      out.writeLong(mark);
    }
  }

  void read(DataInput in) throws IOException {
    seen.deserialize(in);
    messages = in.readLong();
    keys = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      mark(in.readLong());
    }
  }
}
