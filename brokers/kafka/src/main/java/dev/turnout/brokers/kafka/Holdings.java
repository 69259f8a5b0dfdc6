package dev.turnout.brokers.kafka;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Claim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What a worker has of its partitions. Its membership's thread fills it, and its own claims. */
final class Holdings {
  private static final long READ_AHEAD_BYTES = 16 << 20;

  /** After this a job starts although no commit lists it. */
  private static final Duration COMMIT_WAIT = Duration.ofSeconds(2);

  private final long leaseNanos;
  private final int readAhead;
  private final Map<TopicPartition, PartitionWork> partitions = new LinkedHashMap<>();
  private long confirmedAt = System.nanoTime();
  private boolean over;
  private int turn;

  /**
   * How many jobs have waited for a commit before they began, and how many of those have had it.
   */
  private long asked;

  private long answered;

  /**
   * @param readAhead a partition with this many unclaimed records is not fetched
   */
  Holdings(Duration lease, int readAhead) {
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

  /** A frozen or cut-off worker must start nothing more, though nobody could tell it so. */
  synchronized boolean isOver() {
    if (!over && unconfirmedFor() > leaseNanos) {
      end();
    }
    return over;
  }

  synchronized void end() {
    over = true;
    partitions.values().forEach(PartitionWork::abandon);
    notifyAll();
  }

  synchronized void assign(TopicPartition partition, PartitionWork work) {
    drop(List.of(partition));
    partitions.put(partition, work);
  }

  /** Starts nothing more in these partitions, and says whether jobs of theirs still run. */
  synchronized boolean windDown(Collection<TopicPartition> leaving) {
    List<PartitionWork> works =
        leaving.stream().map(partitions::get).filter(Objects::nonNull).toList();
    works.forEach(PartitionWork::leave);
    return !isOver() && works.stream().anyMatch(PartitionWork::isBusy);
  }

  synchronized void drop(Collection<TopicPartition> gone) {
    gone.stream().map(partitions::remove).filter(Objects::nonNull).forEach(PartitionWork::abandon);
  }

  /** Forgets what was known of offsets that the log has lost, and will use again. */
  synchronized void moveTo(TopicPartition partition, long position) {
    PartitionWork work = requireNonNull(partitions.get(partition));
    if (position < work.fetched()) {
      assign(partition, new PartitionWork(work.name(), new OffsetAndMetadata(position)));
    } else {
      work.add(List.of(), position);
    }
  }

  synchronized void add(ConsumerRecords<byte[], byte[]> records) {
    records
        .nextOffsets()
        .forEach(
            (partition, next) ->
                requireNonNull(partitions.get(partition))
                    .add(records.records(partition), next.offset()));
    notifyAll();
  }

  synchronized boolean wantsMore(TopicPartition partition) {
    PartitionWork work = partitions.get(partition);
    return work != null
        && !over
        && work.readAhead() < readAhead
        && work.readAheadBytes() < READ_AHEAD_BYTES / partitions.size();
  }

  synchronized Map<TopicPartition, OffsetAndMetadata> commits(int mostChars) {
    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    partitions.forEach(
        (partition, work) -> commits.compute(partition, (p, none) -> work.commit(mostChars)));
    return commits;
  }

  /** Read before {@link #commits}, and given to {@link #answer} once those are stored. */
  synchronized long asked() {
    return asked;
  }

  synchronized boolean awaitsCommit() {
    return answered < asked;
  }

  synchronized void answer(long upTo) {
    answered = upTo;
    notifyAll();
  }

  private synchronized void awaitCommit() {
    long ticket = ++asked;
    long deadline = System.nanoTime() + COMMIT_WAIT.toNanos();
    try {
      while (answered < ticket && !over && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  synchronized List<Claim> take(int most, Duration wait) throws InterruptedException {
    long deadline = System.nanoTime() + wait.toNanos();
    List<Claim> claims = claim(most);
    while (claims.isEmpty() && !over && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      claims = claim(most);
    }
    return claims;
  }

  /** From each partition in turn, which gives the most keys to run in parallel. */
  private List<Claim> claim(int most) {
    List<Claim> claims = new ArrayList<>();
    List<PartitionWork> works = isOver() ? List.of() : List.copyOf(partitions.values());
    for (int empty = 0; claims.size() < most && empty < works.size(); ) {
      turn = (turn + 1) % works.size();
      KafkaMessage message = works.get(turn).claim();
      if (message == null) {
        empty++;
      } else {
        empty = 0;
        claims.add(new Claimed(works.get(turn), message));
      }
    }
    return claims;
  }

  /** One record, from its claim until it is settled or its partition goes. */
  final class Claimed implements Claim {
    private final PartitionWork work;
    private final KafkaMessage message;
    private final int crashes;

    private Claimed(PartitionWork work, KafkaMessage message) {
      this.work = work;
      this.message = message;
      this.crashes = work.crashes(message.offset());
    }

    @Override
    public KafkaMessage message() {
      return message;
    }

    @Override
    public int attempt() {
      return 1;
    }

    /** With the timestamp, because a log that was truncated uses its offsets again. */
    @Override
    public String permanentId() {
      return work.name() + ":" + message.offset() + ":" + message.property("timestamp");
    }

    /** librdkafka scatters empty keys like absent ones, so they promise no order. */
    @Override
    public @Nullable String orderKey() {
      String key = message.property(KafkaMessage.KEY);
      return key == null || key.isEmpty() ? null : key;
    }

    @Override
    public boolean isLost() {
      synchronized (Holdings.this) {
        return isOver() || !work.holds(message.offset());
      }
    }

    @Override
    public boolean start() {
      synchronized (Holdings.this) {
        if (isLost()) {
          return false;
        }
        work.start(message.offset());
        return true;
      }
    }

    @Override
    public void rest() {
      synchronized (Holdings.this) {
        work.rest(message.offset());
      }
    }

    @Override
    public int crashes() {
      return crashes;
    }

    @Override
    public void enter() {
      synchronized (Holdings.this) {
        if (work.enter(message.offset())) {
          awaitCommit();
        }
      }
    }

    @Override
    public void leave() {
      synchronized (Holdings.this) {
        work.survive(message.offset());
      }
    }

    boolean isOpen() {
      synchronized (Holdings.this) {
        return !isLost() && work.isUnsettled(message.offset());
      }
    }

    void finish() {
      synchronized (Holdings.this) {
        if (!isLost()) {
          work.settle(message.offset());
        }
      }
    }
  }
}
