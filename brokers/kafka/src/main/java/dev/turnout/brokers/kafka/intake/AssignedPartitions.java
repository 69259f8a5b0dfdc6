package dev.turnout.brokers.kafka.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.common.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The partitions assigned to a worker, with their fetched records. The thread of {@link
 * WorkerGroupMember} adds records, and the worker's thread claims them.
 */
final class AssignedPartitions {
  private static final long READ_AHEAD_BYTES = 16 << 20;

  /** The longest that a job waits for a commit to list it as running. It then starts anyway. */
  private static final Duration COMMIT_WAIT = Duration.ofSeconds(2);

  private final long leaseNanos;
  private final int readAhead;
  private final Map<TopicPartition, PartitionJobs> partitions = new LinkedHashMap<>();
  private long confirmedAt = System.nanoTime();
  private boolean over;
  private int turn;

  /** How many jobs have asked for a commit before running; the next field counts those served. */
  private long commitRequests;

  private long answeredRequests;

  /**
   * @param readAhead a partition with this many unclaimed records is not fetched
   */
  AssignedPartitions(Duration lease, int readAhead) {
    this.leaseNanos = lease.toNanos();
    this.readAhead = readAhead;
  }

  /** Notes that the group still counted this worker as a member at that time. */
  synchronized void confirm(long nanos) {
    if (!isOver()) {
      confirmedAt = nanos;
    }
  }

  synchronized long unconfirmedFor() {
    return System.nanoTime() - confirmedAt;
  }

  /** True once the lease has lapsed, so that a frozen or cut-off worker starts no more jobs. */
  synchronized boolean isOver() {
    if (!over && unconfirmedFor() > leaseNanos) {
      end();
    }
    return over;
  }

  synchronized void end() {
    over = true;
    partitions.values().forEach(PartitionJobs::abandon);
    notifyAll();
  }

  synchronized void assign(TopicPartition partition, PartitionJobs jobs) {
    drop(List.of(partition));
    partitions.put(partition, jobs);
  }

  /** Starts no more jobs in these partitions, and returns whether any of theirs still run. */
  synchronized boolean stopStartingJobs(Collection<TopicPartition> leaving) {
    List<PartitionJobs> owned =
        leaving.stream().map(partitions::get).filter(Objects::nonNull).toList();
    owned.forEach(PartitionJobs::leave);
    return !isOver() && owned.stream().anyMatch(PartitionJobs::isBusy);
  }

  synchronized void drop(Collection<TopicPartition> gone) {
    gone.stream().map(partitions::remove).filter(Objects::nonNull).forEach(PartitionJobs::abandon);
  }

  /** Moves to a new offset. A move back resets the state, since the log will reuse offsets. */
  synchronized void moveTo(TopicPartition partition, long position) {
    PartitionJobs jobs = requireNonNull(partitions.get(partition));
    if (position < jobs.fetched()) {
      assign(partition, new PartitionJobs(jobs.name(), new OffsetAndMetadata(position)));
    } else {
      jobs.add(List.of(), position);
    }
  }

  synchronized void add(
      ConsumerRecords<byte[], byte[]> records, Map<TopicPartition, Long> nextOffsets) {
    nextOffsets.forEach(
        (partition, next) ->
            requireNonNull(partitions.get(partition)).add(records.records(partition), next));
    notifyAll();
  }

  synchronized boolean wantsMore(TopicPartition partition) {
    PartitionJobs jobs = partitions.get(partition);
    return jobs != null
        && !over
        && jobs.readAhead() < readAhead
        && jobs.readAheadBytes() < READ_AHEAD_BYTES / partitions.size();
  }

  synchronized Map<TopicPartition, OffsetAndMetadata> commits(int mostChars) {
    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    partitions.forEach(
        (partition, jobs) -> commits.compute(partition, (p, none) -> jobs.commit(mostChars)));
    return commits;
  }

  /** Read before {@link #commits}, and given to {@link #answerRequests} once those are stored. */
  synchronized long commitRequests() {
    return commitRequests;
  }

  synchronized boolean awaitsCommit() {
    return answeredRequests < commitRequests;
  }

  synchronized void answerRequests(long upTo) {
    answeredRequests = upTo;
    notifyAll();
  }

  private synchronized void awaitCommit() {
    long ticket = ++commitRequests;
    Await.onMonitor(this, COMMIT_WAIT, () -> answeredRequests >= ticket || over);
  }

  synchronized List<Claim> take(int most, Duration wait) {
    List<Claim> claims = new ArrayList<>();
    Await.onMonitor(this, wait, () -> claims.addAll(claim(most)) || over);
    return claims;
  }

  /** Claims from each partition in turn, which gives the most keys to run in parallel. */
  private List<Claim> claim(int most) {
    List<Claim> claims = new ArrayList<>();
    List<PartitionJobs> owned = isOver() ? List.of() : List.copyOf(partitions.values());
    for (int empty = 0; claims.size() < most && empty < owned.size(); ) {
      turn = (turn + 1) % owned.size();
      KafkaMessage message = owned.get(turn).claim();
      if (message == null) {
        empty++;
      } else {
        empty = 0;
        claims.add(new RecordClaim(owned.get(turn), message));
      }
    }
    return claims;
  }

  /** A claim on one record. It lasts until the record is settled or its partition is taken away. */
  final class RecordClaim implements Claim {
    private final PartitionJobs jobs;
    private final KafkaMessage message;
    private final int crashes;

    private RecordClaim(PartitionJobs jobs, KafkaMessage message) {
      this.jobs = jobs;
      this.message = message;
      this.crashes = jobs.crashes(message.offset());
    }

    @Override
    public KafkaMessage message() {
      return message;
    }

    @Override
    public int attempt() {
      return 1;
    }

    /** Includes the timestamp, because a truncated log uses its offsets again. */
    @Override
    public String permanentId() {
      return jobs.name() + ":" + message.offset() + ":" + message.property("timestamp");
    }

    /** Null for an empty key too, because librdkafka spreads those over the partitions. */
    @Override
    public @Nullable String orderKey() {
      String key = message.property(KafkaMessage.KEY);
      return key == null || key.isEmpty() ? null : key;
    }

    @Override
    public boolean isLost() {
      synchronized (AssignedPartitions.this) {
        return isOver() || !jobs.holds(message.offset());
      }
    }

    @Override
    public boolean start() {
      synchronized (AssignedPartitions.this) {
        if (isLost()) {
          return false;
        }
        jobs.start(message.offset());
        return true;
      }
    }

    @Override
    public void endAttempt() {
      synchronized (AssignedPartitions.this) {
        jobs.rest(message.offset());
      }
    }

    @Override
    public int crashes() {
      return crashes;
    }

    @Override
    public void beforeHandler() {
      synchronized (AssignedPartitions.this) {
        if (jobs.enter(message.offset())) {
          awaitCommit();
        }
      }
    }

    @Override
    public void afterHandler() {
      synchronized (AssignedPartitions.this) {
        jobs.handlerReturned(message.offset());
      }
    }

    boolean isOpen() {
      synchronized (AssignedPartitions.this) {
        return !isLost() && jobs.isUnsettled(message.offset());
      }
    }

    void finish() {
      synchronized (AssignedPartitions.this) {
        if (!isLost()) {
          jobs.settle(message.offset());
        }
      }
    }
  }
}
