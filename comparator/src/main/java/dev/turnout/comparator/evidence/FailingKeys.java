package dev.turnout.comparator.evidence;

import dev.turnout.comparator.evidence.bins.Bin;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Tracks which keys have failed on one side, and whether they ever succeeded there. */
public final class FailingKeys {
  private static final int MOST = 4096;

  /** Only 24 bits of a hash are kept, so a collision can make a key seem to have succeeded. */
  private static final int KEY_MASK = (1 << 24) - 1;

  private final Map<Long, Integer> failures = new HashMap<>();
  private RoaringBitmap succeeded = new RoaringBitmap();

  void add(long key, boolean failed) {
    if (!failed) {
      succeeded.add((int) key & KEY_MASK);
      return;
    }
    failures.merge(key, 1, Integer::sum);
    for (int least = 1; failures.size() > MOST; least *= 2) {
      int most = least;
      failures.values().removeIf(count -> count <= most);
    }
  }

  /** Whether a key of that group has failed at least that often, and has never succeeded. */
  public boolean hasKeyThatAlwaysFails(int group, int times) {
    return failures.entrySet().stream()
        .anyMatch(
            key ->
                key.getValue() >= times
                    && Bin.groupOf(key.getKey()) == group
                    && !succeeded.contains((int) (key.getKey() & KEY_MASK)));
  }

  FailingKeys copy() {
    FailingKeys copy = new FailingKeys();
    copy.failures.putAll(failures);
    copy.succeeded = succeeded.clone();
    return copy;
  }

  void write(DataOutput out) throws IOException {
    succeeded.serialize(out);
    out.writeInt(failures.size());
    for (Map.Entry<Long, Integer> key : failures.entrySet()) {
      out.writeLong(key.getKey());
      out.writeInt(key.getValue());
    }
  }

  void read(DataInput in) throws IOException {
    succeeded.deserialize(in);
    for (int left = in.readInt(); left > 0; left--) {
      failures.put(in.readLong(), in.readInt());
    }
  }
}
