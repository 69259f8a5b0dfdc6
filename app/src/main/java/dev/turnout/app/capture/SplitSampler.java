package dev.turnout.app.capture;

import dev.turnout.common.Stopwatch;
import dev.turnout.config.Percent;
import dev.turnout.config.Split;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Picks the messages of a live split whose changes are recorded: the first few of each key, so that
 * a busy key counts no more than a quiet one, at a limited rate. For one thread.
 */
final class SplitSampler {
  private static final int PER_KEY = 3;
  private static final int MOST_KEYS = 50_000;
  private static final Duration KEYS_RETURN_AFTER = Duration.ofMinutes(10);

  /** For each side and job type. After the burst, one a second. */
  private static final int BURST = 1000;

  private static final int MOST_GROUPS = 500;

  private final Map<Integer, Integer> seen = new HashMap<>();
  private final Map<List<Object>, Integer> taken = new HashMap<>();
  private final Stopwatch sinceCleared = Stopwatch.started();
  private final Stopwatch sinceRefilled = Stopwatch.started();

  boolean takes(RoutedMessage message, Split split) {
    if (message.reason() != Reason.BUCKET || !isSplit(split)) {
      return false;
    }
    if (sinceCleared.lap(KEYS_RETURN_AFTER) || seen.size() > MOST_KEYS) {
      seen.clear();
    }
    if (sinceRefilled.lap(Duration.ofMinutes(1))) {
      taken.replaceAll((group, count) -> count - 60);
      taken.values().removeIf(count -> count <= 0);
    }
    List<Object> group = List.of(message.side(), String.valueOf(message.job().type()));
    if (seen.merge(Objects.hash(group, message.job().key()), 1, Integer::sum) > PER_KEY
        || taken.getOrDefault(group, taken.size() < MOST_GROUPS ? 0 : BURST) >= BURST) {
      return false;
    }
    taken.merge(group, 1, Integer::sum);
    return true;
  }

  /** At share 100 there is no legacy to judge the candidate against. */
  static boolean isSplit(Split split) {
    return !split.share().isNone() && !split.share().equals(Percent.ALL);
  }
}
