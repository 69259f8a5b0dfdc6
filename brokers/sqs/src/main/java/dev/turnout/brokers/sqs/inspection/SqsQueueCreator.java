package dev.turnout.brokers.sqs.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.sqs.client.SqsErrors;
import dev.turnout.brokers.sqs.client.SqsQueueAttributes;
import dev.turnout.brokers.sqs.client.SqsQueueInspector;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.common.Json;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Creates a route's queue with the source's settings, since its consumers move there. */
public record SqsQueueCreator(SqsQueueInspector queues, Topology topology) {
  /** Leaves out the delay, already served in the source, and the access policy, which names it. */
  private static final Set<String> INHERITED =
      Set.of(
          "VisibilityTimeout",
          "MessageRetentionPeriod",
          "MaximumMessageSize",
          "ReceiveMessageWaitTimeSeconds",
          "KmsMasterKeyId",
          "KmsDataKeyReusePeriodSeconds");

  private static final Set<String> INHERITED_BY_FIFO =
      Set.of("ContentBasedDeduplication", "DeduplicationScope", "FifoThroughputLimit");
  private static final Duration LONGEST_RETENTION = Duration.ofDays(14);
  private static final int DEFAULT_RECEIVES = 10;

  public void create(QueueRef queue) {
    if (queues.attributes(queue) != null) {
      return;
    }
    Map<String, String> attributes = attributesFor(queue);
    try {
      String name = SqsQueueNames.bare(queue);
      queues.client().createQueue(r -> r.queueName(name).attributesWithStrings(attributes));
    } catch (RuntimeException e) {
      throw SqsErrors.of("CreateQueue", queue, e);
    }
  }

  private Map<String, String> attributesFor(QueueRef queue) {
    SqsQueueAttributes source =
        Objects.requireNonNullElse(
            queues.attributes(topology.source()), new SqsQueueAttributes(Map.of()));
    boolean fifo = SqsQueueNames.isFifo(queue);
    Map<String, String> attributes = new HashMap<>(source.attributes());
    attributes
        .keySet()
        .removeIf(name -> !INHERITED.contains(name) && !(fifo && INHERITED_BY_FIFO.contains(name)));
    if (fifo) {
      attributes.put("FifoQueue", "true");
    }
    if (topology.dlqs().containsValue(queue)) {
      attributes.put("MessageRetentionPeriod", Long.toString(LONGEST_RETENTION.toSeconds()));
    }
    for (Side side : Side.values()) {
      SqsQueueAttributes.Redrive redrive =
          queue.equals(topology.queue(side)) ? redrive(side, source) : null;
      if (redrive != null) {
        attributes.put("RedrivePolicy", Json.write(redrive));
      }
    }
    return attributes;
  }

  /** Targets the side's own dead-letter queue. A live side without one uses the source's. */
  private SqsQueueAttributes.@Nullable Redrive redrive(Side side, SqsQueueAttributes source) {
    SqsQueueAttributes.Redrive inherited = source.redrive();
    QueueRef dlq = topology.dlqs().get(side);
    if (dlq == null) {
      return side == Side.SHADOW ? null : inherited;
    }
    create(dlq);
    SqsQueueAttributes target = queues.attributes(dlq);
    String arn = target == null ? null : target.arn();
    if (arn == null) {
      throw new BrokerException(
          "SQS does not show the new queue " + dlq.name() + " yet; try again.");
    }
    return new SqsQueueAttributes.Redrive(
        arn, inherited == null ? DEFAULT_RECEIVES : inherited.maxReceiveCount());
  }
}
