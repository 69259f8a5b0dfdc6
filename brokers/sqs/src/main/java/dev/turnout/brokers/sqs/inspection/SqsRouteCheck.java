package dev.turnout.brokers.sqs.inspection;

import static dev.turnout.brokers.inspection.Finding.Kind.UNUSABLE;
import static dev.turnout.brokers.inspection.Finding.Kind.WARNING;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.sqs.client.SqsQueueAttributes;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a route against the attributes of its existing queues. Does no I/O. */
public final class SqsRouteCheck {
  /** A crash and a restart during an outage can each cost a message one receive. */
  private static final int FEWEST_RECEIVES = 3;

  private static final String RETENTION = "MessageRetentionPeriod";

  private static final String KMS_KEY = "KmsMasterKeyId";
  private static final String THROUGHPUT = "FifoThroughputLimit";

  private final Topology topology;
  private final Map<QueueRef, SqsQueueAttributes> found;
  private final List<Finding> findings = new ArrayList<>();

  public SqsRouteCheck(Topology topology, Map<QueueRef, SqsQueueAttributes> found) {
    this.topology = topology;
    this.found = found;
  }

  public List<Finding> findings() {
    checkDistinct();
    SqsQueueAttributes.Redrive redrive = redrive(topology.source());
    if (redrive != null && redrive.maxReceiveCount() < FEWEST_RECEIVES) {
      warn(
          topology.source(),
          "%s has a maxReceiveCount of %d, so restarting the router can dead-letter messages. Raise it to 10.",
          redrive.maxReceiveCount());
    }
    for (Side side : Side.values()) {
      QueueRef queue = topology.queue(side);
      if (queue != null && found.containsKey(queue)) {
        checkKind(side, queue);
        checkLikeSource(queue);
        checkDeadLetters(side, queue);
      }
    }
    return findings;
  }

  /** Compares ARNs, because one queue can be given once by name and once by URL. */
  private void checkDistinct() {
    Map<String, QueueRef> byArn = new HashMap<>();
    for (QueueRef queue : topology.all()) {
      String arn = arn(queue);
      QueueRef first = arn == null ? null : byArn.putIfAbsent(arn, queue);
      if (first != null && !first.equals(queue)) {
        add(UNUSABLE, queue, "%s is the same queue as %s. Give each role its own.", first.name());
      }
    }
  }

  private void checkKind(Side side, QueueRef queue) {
    boolean fifoSource = SqsQueueNames.isFifo(topology.source());
    if (fifoSource && !SqsQueueNames.isFifo(queue)) {
      add(
          side == Side.SHADOW ? WARNING : UNUSABLE,
          queue,
          "%s is a standard queue behind a FIFO source, so order would be lost. Use a FIFO queue.");
    } else if (!fifoSource && SqsQueueNames.isFifo(queue)) {
      add(
          UNUSABLE,
          queue,
          "%s is a FIFO queue behind a standard source, whose messages need not have a group. Use a standard queue.");
    }
  }

  private void checkLikeSource(QueueRef queue) {
    if (compare("MaximumMessageSize", queue, topology.source()).orElse(0) < 0) {
      warn(
          queue,
          "%s has a lower MaximumMessageSize than the source, so it will refuse the largest messages. Raise it.");
    }
    if (compare(RETENTION, queue, topology.source()).orElse(0) < 0) {
      warn(
          queue,
          "%s has a shorter MessageRetentionPeriod than the source, so a backlog expires sooner. Raise it.");
    }
    if (compare("VisibilityTimeout", queue, topology.source()).orElse(0) < 0) {
      warn(
          queue,
          "%s has a shorter VisibilityTimeout than the source, so a long job can run twice. Raise it to %d.",
          requireNonNull(number(topology.source(), "VisibilityTimeout")));
    }
    Map<String, String> source = attributesOf(topology.source()).attributes();
    Map<String, String> own = attributesOf(queue).attributes();
    if (!source.getOrDefault(KMS_KEY, "").isEmpty() && own.getOrDefault(KMS_KEY, "").isEmpty()) {
      warn(
          queue,
          "%s is not encrypted with a KMS key, although the source is. Set its KmsMasterKeyId.");
    }
    if ("perMessageGroupId".equals(source.get(THROUGHPUT))
        && "perQueue".equals(own.get(THROUGHPUT))) {
      warn(
          queue,
          "%s lacks the source's high-throughput mode, so SQS will throttle it sooner. Set its FifoThroughputLimit and DeduplicationScope like the source's.");
    }
    Long delay = number(queue, "DelaySeconds");
    if (delay != null && delay > 0) {
      warn(
          queue,
          "%s delays each message by %d s, on top of any delay in the source. Set DelaySeconds to 0.",
          delay);
    }
  }

  private void checkDeadLetters(Side side, QueueRef queue) {
    SqsQueueAttributes.Redrive redrive = redrive(queue);
    String target = redrive == null ? null : redrive.deadLetterTargetArn();
    QueueRef dlq = topology.dlqs().get(side);
    if (side == Side.SHADOW && target != null && liveArns().contains(target)) {
      add(
          UNUSABLE,
          queue,
          "%s dead-letters into a queue of the live sides, where a copy could be run for real. Give it its own dead-letter queue.");
    } else if (dlq != null && arn(dlq) != null && !Objects.equals(arn(dlq), target)) {
      warn(
          queue,
          "%s has no redrive policy into %s, so only what consumers send there counts as a DLQ arrival. Add one.",
          dlq.name());
    } else if (side != Side.SHADOW && target == null && redrive(topology.source()) != null) {
      warn(
          queue,
          "%s has no redrive policy although the source has one, so a failing message is retried until it expires. Add one.");
    }
    SqsQueueAttributes.Redrive before = redrive(topology.source());
    if (side != Side.SHADOW
        && redrive != null
        && before != null
        && redrive.maxReceiveCount() < before.maxReceiveCount()) {
      warn(
          queue,
          "%s has a lower maxReceiveCount than the source, so its jobs get fewer attempts. Raise it to %d.",
          before.maxReceiveCount());
    }
    // A FIFO queue restarts the period when it dead-letters.
    if (dlq != null
        && !SqsQueueNames.isFifo(dlq)
        && compare(RETENTION, dlq, queue).orElse(1) <= 0) {
      warn(
          dlq,
          "%s keeps messages no longer than %s, counted from the first send, so dead letters can expire unseen. Raise its MessageRetentionPeriod.",
          queue.name());
    }
  }

  private Set<String> liveArns() {
    Set<String> arns = new HashSet<>();
    for (QueueRef queue : topology.all()) {
      if (!queue.equals(topology.shadow()) && !queue.equals(topology.dlqs().get(Side.SHADOW))) {
        Optional.ofNullable(arn(queue)).ifPresent(arns::add);
        Optional.ofNullable(redrive(queue)).ifPresent(r -> arns.add(r.deadLetterTargetArn()));
      }
    }
    return arns;
  }

  /** Empty unless both queues give the attribute. */
  private Optional<Integer> compare(String attribute, QueueRef one, QueueRef other) {
    Long first = number(one, attribute);
    Long second = number(other, attribute);
    return first == null || second == null
        ? Optional.empty()
        : Optional.of(first.compareTo(second));
  }

  private @Nullable Long number(QueueRef queue, String attribute) {
    return attributesOf(queue).number(attribute);
  }

  private @Nullable String arn(QueueRef queue) {
    return attributesOf(queue).arn();
  }

  private SqsQueueAttributes.@Nullable Redrive redrive(QueueRef queue) {
    return attributesOf(queue).redrive();
  }

  private SqsQueueAttributes attributesOf(QueueRef queue) {
    return found.getOrDefault(queue, new SqsQueueAttributes(Map.of()));
  }

  private void warn(QueueRef queue, String text, Object... more) {
    add(WARNING, queue, text, more);
  }

  /** The queue's name fills the text's first placeholder. */
  private void add(Finding.Kind kind, QueueRef queue, String text, Object... more) {
    Object[] values = Stream.concat(Stream.of(queue.name()), Stream.of(more)).toArray();
    findings.add(new Finding(kind, queue, text.formatted(values)));
  }
}
