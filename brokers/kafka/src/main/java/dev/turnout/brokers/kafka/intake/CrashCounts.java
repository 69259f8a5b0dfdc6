package dev.turnout.brokers.kafka.intake;

import dev.turnout.brokers.kafka.client.FinishedOffsets;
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
 * of {@link FinishedOffsets}, written as empty ranges so that readers of those skip them.
 */
final class CrashCounts {
  private static final String NUMBER = "[0-9a-z]{1,9}\\+0";

  /** The most characters that one offset and its count take. */
  static final int ENTRY_CHARS = 24;

  private CrashCounts() {}

  static NavigableMap<Long, Integer> of(@Nullable OffsetAndMetadata commit) {
    NavigableMap<Long, Integer> counts = new TreeMap<>();
    if (commit == null || !commit.metadata().startsWith(FinishedOffsets.heading(commit.offset()))) {
      return counts;
    }
    String pairs = commit.metadata().substring(FinishedOffsets.heading(commit.offset()).length());
    List<Long> numbers =
        Stream.of(pairs.split(","))
            .filter(pair -> pair.matches(NUMBER))
            .map(pair -> Long.parseLong(pair.replace("+0", ""), FinishedOffsets.RADIX))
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
                  text.isEmpty() ? FinishedOffsets.heading(commit.offset()) : ",",
                  Long.toString(count.getKey() - commit.offset(), FinishedOffsets.RADIX),
                  Integer.toString(count.getValue(), FinishedOffsets.RADIX));
      if (text.length() + entry.length() > mostChars) {
        break;
      }
      text.append(entry);
    }
    return new OffsetAndMetadata(commit.offset(), text.toString());
  }
}
