package dev.turnout.brokers.kafka.intake;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.FinishedOffsets;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.PollLimit;
import dev.turnout.brokers.kafka.client.StartOffsets;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a worker in its consumer group. It polls and commits on a thread of its own, so that a
 * rebalance can wait for running jobs while the worker's thread goes on settling them.
 */
final class WorkerGroupMember implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerGroupMember.class);

  /** False in kafka-clients 3, which Spring Boot 3 manages. */
  private static final boolean HAS_NEXT_OFFSETS =
      Arrays.stream(ConsumerRecords.class.getMethods())
          .anyMatch(method -> method.getName().equals("nextOffsets"));

  private static final Duration TICK = Duration.ofMillis(20);
  private static final Duration COMMIT_EVERY = Duration.ofMillis(100);
  private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(2);
  private static final int POLL_RECORDS = 500;

  final AssignedPartitions assigned;

  private final ClusterAdmin cluster;
  private final String topic;
  private final Duration lease;
  private final Duration windDownLimit;
  private final PollLimit limit = new PollLimit();
  private final Consumer<byte[], byte[]> consumer;
  private final Thread thread = new Thread(this::run, "kafka-worker");
  private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
  private final Stopwatch sinceCommit = Stopwatch.started();
  private int metadataChars = FinishedOffsets.METADATA_CHARS;
  private volatile @Nullable BrokerException failure;

  WorkerGroupMember(ClusterAdmin cluster, WorkerSpec spec, String group) {
    KafkaClientFactory clients = cluster.clients();
    this.cluster = cluster;
    this.topic = spec.queue().name();
    this.lease = clients.session(spec.lease());
    this.windDownLimit = clients.pollInterval().multipliedBy(4).dividedBy(5);
    this.assigned = new AssignedPartitions(lease, Math.max(POLL_RECORDS, spec.concurrency()));
    this.consumer = clients.worker(group, lease, POLL_RECORDS, limit);
    thread.setDaemon(true);
    thread.start();
  }

  /** Why the membership has ended. */
  BrokerException failure() {
    return requireNonNullElse(
        failure,
        new BrokerException(
            "Kafka has not confirmed this worker's hold on topic %s in time, so it joins again."
                .formatted(topic)));
  }

  private void run() {
    try {
      consumer.subscribe(List.of(topic), new Rebalances());
      while (!assigned.isOver()) {
        poll();
        commitIfDue();
      }
      // Kafka refuses commits during a rebalance, as when several workers stop together.
      Stopwatch waiting = Stopwatch.started();
      while (!commit() && waiting.isUnder(COMMIT_TIMEOUT)) {
        poll();
      }
    } catch (RuntimeException e) {
      failure = KafkaErrors.of("read topic " + topic, e);
    } finally {
      assigned.end();
      leave();
    }
  }

  @SuppressWarnings("deprecation") // Its replacement is missing before kafka-clients 4.1.
  private void leave() {
    assigned.drop(consumer.assignment());
    try {
      consumer.close(COMMIT_TIMEOUT);
    } catch (KafkaException e) {
      LOG.debug("The group will notice by itself that this worker has gone", e);
    }
  }

  /** Where each partition's next fetch begins. A transaction's marker moves that with no record. */
  private Map<TopicPartition, Long> nextOffsets(ConsumerRecords<byte[], byte[]> records) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    if (HAS_NEXT_OFFSETS) {
      records.nextOffsets().forEach((partition, next) -> offsets.put(partition, next.offset()));
      return offsets;
    }
    for (TopicPartition partition : consumer.assignment()) {
      // With a known lag, the position is known too, so asking for it does not block.
      if (records.partitions().contains(partition) || consumer.currentLag(partition).isPresent()) {
        offsets.put(partition, consumer.position(partition));
      }
    }
    return offsets;
  }

  private void poll() {
    Map<Boolean, List<TopicPartition>> wanted =
        consumer.assignment().stream().collect(Collectors.partitioningBy(assigned::wantsMore));
    consumer.resume(wanted.get(true));
    consumer.pause(wanted.get(false));
    try {
      ConsumerRecords<byte[], byte[]> records = limit.poll(consumer, TICK);
      assigned.add(records, nextOffsets(records));
    } catch (NoOffsetForPartitionException e) {
      // Such a partition was added after the group started, so all of its records are unread.
      consumer.seekToBeginning(e.partitions());
    } catch (OffsetOutOfRangeException e) {
      StartOffsets.skipGaps(cluster, consumer, e);
      e.partitions().forEach(each -> assigned.moveTo(each, consumer.position(each)));
    }
  }

  private void commitIfDue() {
    if (sinceCommit.isOver(COMMIT_EVERY) || assigned.awaitsCommit()) {
      commit();
    }
  }

  /** Also repeats an unchanged commit now and then, as proof that the partitions are still ours. */
  private boolean commit() {
    long now = System.nanoTime();
    sinceCommit.start();
    long asked = assigned.commitRequests();
    Map<TopicPartition, OffsetAndMetadata> commits = assigned.commits(metadataChars);
    if (commits.equals(committed) && assigned.unconfirmedFor() < lease.toNanos() / 4) {
      assigned.answerRequests(asked);
      return true;
    }
    try {
      consumer.commitSync(commits, COMMIT_TIMEOUT);
      committed = commits;
      assigned.answerRequests(asked);
      assigned.confirm(now);
      return true;
    } catch (RebalanceInProgressException e) {
      assigned.confirm(now);
    } catch (OffsetMetadataTooLarge e) {
      metadataChars /= 2;
      return commit();
    } catch (CommitFailedException | RetriableException e) {
      LOG.debug("The offsets are committed later, or their records delivered again", e);
    }
    return false;
  }

  @Override
  public void close() {
    assigned.end();
    try {
      thread.join(COMMIT_TIMEOUT.multipliedBy(3).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Rebalances implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      if (partitions.isEmpty()) {
        return;
      }
      Uuid id = cluster.topic(topic).description().topicId();
      Map<TopicPartition, OffsetAndMetadata> left = consumer.committed(Set.copyOf(partitions));
      for (TopicPartition each : partitions) {
        assigned.assign(each, new PartitionJobs(id + ":" + each.partition(), left.get(each)));
      }
    }

    /** Waits for running jobs, so the next owner does not repeat one or start its key's next. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      Stopwatch waiting = Stopwatch.started();
      while (assigned.stopStartingJobs(partitions) && waiting.isUnder(windDownLimit)) {
        LockSupport.parkNanos(TICK.toNanos());
        commitIfDue();
      }
      commit();
      assigned.drop(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      assigned.drop(partitions);
    }
  }
}
