package dev.turnout.brokers.kafka.intake;

import dev.turnout.brokers.kafka.client.FinishedOffsets;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.client.OffsetRange;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the jobs of one partition that a worker owns. Guarded by {@link AssignedPartitions}'s
 * lock.
 */
final class PartitionJobs {
  /**
   * For this long from the first job, each job waits for a commit that lists it. That catches a job
   * which killed the previous worker before any commit could.
   */
  private static final Duration COMMIT_FIRST_PERIOD = Duration.ofSeconds(1);

  private final String name;
  private final FinishedOffsets inherited;
  private final Deque<KafkaMessage> unclaimed = new ArrayDeque<>();

  /** The offsets that are claimed and not yet settled, in ascending order. */
  private final Set<Long> unsettled = new LinkedHashSet<>();

  private final Set<Long> running = new HashSet<>();

  /** The offsets whose handlers are executing. */
  private final Set<Long> entered = new HashSet<>();

  private final NavigableMap<Long, Integer> crashes;
  private final Stopwatch commitFirst = new Stopwatch();
  private long bytes;
  private boolean leaving;

  /** Where the next fetch begins; negative until that is known. */
  private long fetched;

  /**
   * @param name unique to the partition, even if its topic is deleted and created again
   */
  PartitionJobs(String name, @Nullable OffsetAndMetadata committed) {
    this.name = name;
    this.inherited = FinishedOffsets.of(committed);
    this.crashes = CrashCounts.of(committed);
    this.fetched = committed == null ? -1 : committed.offset();
  }

  String name() {
    return name;
  }

  void add(List<ConsumerRecord<byte[], byte[]>> records, long next) {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (!inherited.contains(record.offset())) {
        KafkaMessage message = new KafkaMessage(record);
        unclaimed.add(message);
        bytes += message.sizeBytes();
      }
    }
    fetched = next;
  }

  long fetched() {
    return fetched;
  }

  int readAhead() {
    return unclaimed.size();
  }

  long readAheadBytes() {
    return bytes;
  }

  @Nullable KafkaMessage claim() {
    KafkaMessage message = leaving ? null : unclaimed.poll();
    if (message != null) {
      bytes -= message.sizeBytes();
      unsettled.add(message.offset());
    }
    return message;
  }

  /** Whether the claim still stands. A partition being revoked keeps only its running jobs. */
  boolean holds(long offset) {
    return !leaving || running.contains(offset);
  }

  void start(long offset) {
    running.add(offset);
  }

  void rest(long offset) {
    running.remove(offset);
  }

  int crashes(long offset) {
    return crashes.getOrDefault(offset, 0);
  }

  /** Whether the handler must wait until a commit lists it as running. */
  boolean enter(long offset) {
    entered.add(offset);
    commitFirst.runWhile(true);
    return crashes.containsKey(offset) || commitFirst.isUnder(COMMIT_FIRST_PERIOD);
  }

  void handlerReturned(long offset) {
    entered.remove(offset);
    // This job did not crash, so the next one to start may be what killed the previous worker.
    if (crashes.remove(offset) != null) {
      commitFirst.start();
    }
  }

  boolean isUnsettled(long offset) {
    return unsettled.contains(offset);
  }

  void settle(long offset) {
    running.remove(offset);
    unsettled.remove(offset);
  }

  /** Stops new claims, and stops counting running jobs as crashes: a rebalance is not one. */
  void leave() {
    leaving = true;
    entered.clear();
  }

  boolean isBusy() {
    return !running.isEmpty();
  }

  /** Stops new claims, and gives up the running jobs too. */
  void abandon() {
    leaving = true;
    running.clear();
  }

  /** The offset and metadata to commit; null until the partition's position is known. */
  @Nullable OffsetAndMetadata commit(int mostChars) {
    if (fetched < 0) {
      return null;
    }
    long claimed = unclaimed.isEmpty() ? fetched : unclaimed.element().offset();
    List<OffsetRange> finished = new ArrayList<>(inherited.from(claimed));
    long from = 0;
    for (long offset : unsettled) {
      finished.add(new OffsetRange(from, offset));
      from = offset + 1;
    }
    finished.add(new OffsetRange(from, claimed));
    NavigableMap<Long, Integer> counts = new TreeMap<>(crashes);
    entered.forEach(offset -> counts.merge(offset, 1, Integer::sum));
    int forCounts = Math.min(mostChars / 2, counts.size() * CrashCounts.ENTRY_CHARS);
    OffsetAndMetadata commit = new FinishedOffsets(finished).commitAt(0, mostChars - forCounts);
    return CrashCounts.addTo(commit, counts, mostChars);
  }
}
