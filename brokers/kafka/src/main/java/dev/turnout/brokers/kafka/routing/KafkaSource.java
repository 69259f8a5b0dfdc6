package dev.turnout.brokers.kafka.routing;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.kafka.KafkaSettings;
import dev.turnout.brokers.kafka.client.ClockSetBackDetector;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.PollLimit;
import dev.turnout.brokers.kafka.client.StartOffsets;
import dev.turnout.brokers.kafka.client.TransactionIds;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a topic in a consumer group. Under backpressure it pauses, but goes on polling. */
public final class KafkaSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaSource.class);
  private static final Duration KEEP_ALIVE = Duration.ofMillis(200);

  private final KafkaSettings settings;
  private final ClusterAdmin cluster;
  private final boolean routing;
  private final Runnable afterRebalance;
  private final DestinationTopics destinations;
  private final String topic;
  private final TransactionIds ids;
  private final Consumer<byte[], byte[]> consumer;
  private final ClockSetBackDetector clock = new ClockSetBackDetector();
  private final PollLimit limit = new PollLimit();
  private final PolledBatches polled;
  private final OpenBatches open;
  private boolean paused;
  private boolean stopped;
  private boolean failed;
  private boolean closed;
  private final Stopwatch sincePoll = Stopwatch.started();

  /**
   * @param reclaims whether it reads a side's backlog for a rollback, which always uses
   *     transactions
   * @param afterRebalance runs after each rebalance, before any record; it throws to leave the
   *     group
   */
  public KafkaSource(
      ClusterAdmin cluster,
      DestinationTopics destinations,
      QueueRef queue,
      boolean reclaims,
      Runnable afterRebalance) {
    String group = requireNonNull(queue.group());
    this.settings = cluster.settings();
    this.topic = queue.name();
    this.routing = topic.equals(settings.topology().source().name());
    this.afterRebalance = afterRebalance;
    this.cluster = cluster;
    this.destinations = destinations;
    this.ids = settings.transactionIds(group);
    try {
      KafkaClientFactory clients = cluster.clients();
      consumer = reclaims ? clients.reclaimer(group, limit) : clients.member(group, limit);
      polled = new PolledBatches(consumer, topic);
      boolean transactional = reclaims || settings.transactional();
      open = new OpenBatches(cluster, transactional, consumer, destinations, polled);
      consumer.subscribe(List.of(topic), new Rebalances());
    } catch (KafkaException e) {
      throw KafkaErrors.of("join group " + group, e);
    }
  }

  /** Waits to join the group and for the first records, and says whether they came. */
  boolean awaitRecords(Duration wait) {
    Stopwatch waiting = Stopwatch.started();
    try {
      while (polled.peek() == null && waiting.isUnder(wait)) {
        poll(Duration.ofMillis(100), false);
      }
      return polled.peek() != null;
    } catch (RuntimeException e) {
      throw fail(e);
    }
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    try {
      open.commitOrUndo(stopped);
      if (stopped || !open.hasRoom()) {
        keepAlive();
        open.await(wait);
        return null;
      }
      if (polled.peek() == null) {
        boolean commitComesFirst =
            open.hasUncommitted() && settings.commitInterval().compareTo(wait) < 0;
        poll(commitComesFirst ? settings.commitInterval() : wait, false);
      }
      while (polled.peek() != null && open.hasRoom()) {
        KafkaBatch batch = polled.take();
        open.add(batch);
        if (!batch.messages().isEmpty()) {
          return batch;
        }
      }
      return null;
    } catch (RuntimeException e) {
      throw fail(e);
    }
  }

  @Override
  public void hold() {
    try {
      open.commitOrUndo(true);
      open.undoIfHeld();
      keepAlive();
    } catch (RuntimeException e) {
      throw fail(e);
    }
  }

  @Override
  public void stop() {
    stopped = true;
  }

  private void keepAlive() {
    if (sincePoll.isOver(KEEP_ALIVE)) {
      poll(Duration.ZERO, true);
    }
  }

  private void poll(Duration wait, boolean pause) {
    if (clock.wasSetBack()) {
      throw new BrokerException("The clock was set back, so the Kafka clients start again.");
    }
    if (pause) {
      consumer.pause(consumer.assignment());
    } else if (paused) {
      consumer.resume(consumer.assignment());
    }
    paused = pause;
    try {
      ConsumerRecords<byte[], byte[]> records = limit.poll(consumer, wait);
      if (!records.nextOffsets().isEmpty()) {
        polled.add(records, destinations.maxBytes(), open);
      }
    } catch (NoOffsetForPartitionException e) {
      // Such a partition was added after the group started, so all of its records are unread.
      consumer.seekToBeginning(e.partitions());
    } catch (OffsetOutOfRangeException e) {
      if (routing) {
        Map.Entry<TopicPartition, Long> gap =
            e.offsetOutOfRangePartitions().entrySet().iterator().next();
        throw BrokerException.needsOperator(
            StartOffsets.outOfRange(ids.group(), gap.getKey(), gap.getValue()), e);
      }
      StartOffsets.skipGaps(cluster, consumer, e);
    }
    sincePoll.start();
  }

  private BrokerException fail(RuntimeException cause) {
    failed = true;
    return KafkaErrors.of("read topic " + topic, cause);
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (!failed) {
      quietly(() -> open.commitOrUndo(true));
    }
    quietly(open::discard);
    quietly(() -> consumer.close(CloseOptions.timeout(KafkaClientFactory.CLOSE_TIMEOUT)));
  }

  private void quietly(Runnable step) {
    try {
      step.run();
    } catch (KafkaException | BrokerException e) {
      LOG.warn("{}", KafkaErrors.of("leave topic " + topic + " in good order", e).getMessage());
    }
  }

  /** Called inside {@code poll}, so never while the router is working on a batch. */
  private final class Rebalances implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      if (paused) {
        consumer.pause(partitions);
      }
      afterRebalance.run();
      if (partitions.isEmpty()) {
        return;
      }
      if (!routing) {
        polled.skipFinished(Set.copyOf(partitions));
      }
      open.prepare(ids.memberPrefix(consumer.groupMetadata().memberId()), routing);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      if (!closed) {
        open.finish(true);
      }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      if (!closed) {
        open.finish(false);
      }
    }
  }
}
