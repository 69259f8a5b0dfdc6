package dev.turnout.brokers.kafka;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Stores in a commit's metadata how many workers have died during the job at each offset. A running
 * job is counted in advance, in case this commit is its worker's last. The counts follow the ranges
 * of {@link Finished}, written as empty ranges so that readers of those skip them.
 */
final class CrashCounts {
  private static final String NUMBER = "[0-9a-z]{1,9}\\+0";

  /** The most characters that one offset and its count take. */
  static final int ENTRY_CHARS = 24;

  private CrashCounts() {}

  static NavigableMap<Long, Integer> of(@Nullable OffsetAndMetadata commit) {
    NavigableMap<Long, Integer> counts = new TreeMap<>();
    if (commit == null || !commit.metadata().startsWith(Finished.heading(commit.offset()))) {
      return counts;
    }
    List<Long> numbers =
        Stream.of(
                commit.metadata().substring(Finished.heading(commit.offset()).length()).split(","))
            .filter(pair -> pair.matches(NUMBER))
            .map(pair -> Long.parseLong(pair.substring(0, pair.indexOf('+')), Finished.RADIX))
            .toList();
    for (int i = 0; i + 1 < numbers.size(); i += 2) {
      counts.put(
          commit.offset() + numbers.get(i), (int) Math.min(numbers.get(i + 1), Short.MAX_VALUE));
    }
    return counts;
  }

  /** Adds the oldest jobs' counts, as far as they fit. */
  static OffsetAndMetadata addTo(
      OffsetAndMetadata commit, NavigableMap<Long, Integer> counts, int mostChars) {
    StringBuilder text = new StringBuilder(commit.metadata());
    for (Map.Entry<Long, Integer> count : counts.tailMap(commit.offset()).entrySet()) {
      String entry =
          "%s%s+0,%s+0"
              .formatted(
                  text.isEmpty() ? Finished.heading(commit.offset()) : ",",
                  Long.toString(count.getKey() - commit.offset(), Finished.RADIX),
                  Integer.toString(count.getValue(), Finished.RADIX));
      if (text.length() + entry.length() > mostChars) {
        break;
      }
      text.append(entry);
    }
    return new OffsetAndMetadata(commit.offset(), text.toString());
  }
}
