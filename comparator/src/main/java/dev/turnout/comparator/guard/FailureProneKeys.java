package dev.turnout.comparator.guard;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Finds keys whose messages keep failing on legacy, so that later steps expect them to fail. */
final class FailureProneKeys {
  private static final int MOST = 10_000;
  private static final int FEWEST_FAILURES = 3;

  /** A key's rate averages about this many of its latest messages, so that a burst fades. */
  private static final int MEMORY = 50;

  private static final class Key {
    private int messages;
    private int failures;
    private double rate;
  }

  private final Map<Long, Key> keys = new HashMap<>();
  private final int most;

  FailureProneKeys(long budget) {
    most = (int) Math.min(MOST, budget / 1000);
  }

  /** A key is followed from its first failure, which does not count towards its rate. */
  void add(long hash, boolean failed) {
    Key key = keys.get(hash);
    if (key != null) {
      key.messages++;
      key.failures += failed ? 1 : 0;
      key.rate += ((failed ? 1 : 0) - key.rate) / Math.min(MEMORY, key.messages);
    } else if (failed) {
      for (int least = 1; keys.size() >= most; least *= 2) {
        int fewest = least;
        keys.values().removeIf(one -> one.failures < fewest);
      }
      keys.put(hash, new Key());
    }
  }

  /** Key rates by most failures first. A key that is not far above {@code usual} gets zero. */
  Map<Long, Double> rates(double usual) {
    Map<Long, Double> rates = new LinkedHashMap<>();
    keys.entrySet().stream()
        .filter(key -> key.getValue().failures + 1 >= FEWEST_FAILURES)
        .sorted(Comparator.comparingInt(key -> -key.getValue().failures))
        .forEach(
            key -> {
              double rate = key.getValue().rate;
              rates.put(key.getKey(), rate >= Math.min(0.9, 2 * usual + 0.1) ? rate : 0);
            });
    return rates;
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(keys.size());
    for (Map.Entry<Long, Key> key : keys.entrySet()) {
      out.writeLong(key.getKey());
      out.writeInt(key.getValue().messages);
      out.writeInt(key.getValue().failures);
      out.writeDouble(key.getValue().rate);
    }
  }

  void read(DataInput in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      Key key = new Key();
      keys.put(in.readLong(), key);
      key.messages = in.readInt();
      key.failures = in.readInt();
      key.rate = in.readDouble();
    }
  }
}
