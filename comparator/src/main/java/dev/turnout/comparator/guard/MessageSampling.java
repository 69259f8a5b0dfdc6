package dev.turnout.comparator.guard;

import dev.turnout.comparator.join.NameTable;
import dev.turnout.messages.Side;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Chooses which messages the guard tracks when there are too many: one in 2^power, by a hash of the
 * id. Each job type on each live side is a stratum with its own power, so that a small share or a
 * rare type is still tracked in full under heavy traffic.
 */
final class MessageSampling {
  private static final int REVIEWS_PER_SPAN = 20;

  /** Job types with a higher number in {@link NameTable} share a stratum. */
  private static final int MOST_APART = 64;

  private final Map<Integer, Integer> powers = new HashMap<>();
  private final Map<Integer, Long> admitted = new HashMap<>();
  private long reviewedAt;

  static int stratum(Side side, int jobType) {
    return 2 * Math.min(jobType, MOST_APART) + (side == Side.CANDIDATE ? 1 : 0);
  }

  int power(int stratum) {
    return powers.isEmpty() ? 0 : powers.getOrDefault(stratum, 0);
  }

  boolean isPartial() {
    return !powers.isEmpty();
  }

  void admit(int stratum, long bytes) {
    if (!powers.isEmpty()) {
      admitted.merge(stratum, bytes, Long::sum);
    }
  }

  void halve(int stratum, long now) {
    powers.put(stratum, power(stratum) + 1);
    admitted.clear();
    reviewedAt = now;
  }

  /** Widens the sample again once traffic has fallen, so that a burst does not leave it small. */
  void review(long now, long span, long budget) {
    long elapsed = now - reviewedAt;
    if (elapsed <= span / REVIEWS_PER_SPAN) {
      return;
    }
    double room = budget / (4.0 * Math.max(1, powers.size()));
    powers.replaceAll(
        (stratum, power) -> {
          double expected = (double) admitted.getOrDefault(stratum, 0L) * span / elapsed;
          int lower = power;
          for (; lower > 0 && 2 * expected < room; lower--) {
            expected *= 2;
          }
          return lower;
        });
    powers.values().removeIf(power -> power == 0);
    admitted.clear();
    reviewedAt = now;
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(powers.size());
    for (Map.Entry<Integer, Integer> power : powers.entrySet()) {
      out.writeInt(power.getKey());
      out.writeInt(power.getValue());
    }
  }

  void read(DataInput in, long savedAt) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      powers.put(in.readInt(), in.readInt());
    }
    reviewedAt = savedAt;
  }
}
