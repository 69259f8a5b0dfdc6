package dev.turnout.brokers.kafka.intake;

import static dev.turnout.brokers.kafka.client.KafkaErrors.operatorError;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.kafka.KafkaSettings;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.StartOffsets;
import dev.turnout.brokers.kafka.client.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/**
 * Gives a worker its jobs from a topic. A job that waits for a retry stays claimed, so the group's
 * offset does not pass it: it still counts towards the depth, and a reclaim finds it.
 */
public final class KafkaIntake implements Intake {
  private final WorkerSpec spec;
  private final String group;
  private final KafkaClientFactory clients;
  private final ClusterAdmin cluster;
  private final @Nullable KafkaDeadLetterSender deadLetters;
  private @Nullable WorkerGroupMember membership;

  public KafkaIntake(KafkaSettings settings, WorkerSpec spec) {
    this.spec = spec;
    this.group = requireNonNull(spec.queue().group());
    this.clients = KafkaClientFactory.forWorker(settings);
    this.cluster = new ClusterAdmin(clients);
    this.deadLetters =
        spec.dlq() == null ? null : new KafkaDeadLetterSender(cluster, spec.dlq().name());
  }

  @Override
  public void open() {
    clients.validate();
    Topic topic = usable(spec.queue(), AclOperation.READ);
    if (spec.dlq() != null) {
      checkDeadLetters(usable(spec.dlq(), AclOperation.WRITE));
    }
    if (cluster.committed(group, topic).isEmpty()) {
      new StartOffsets(cluster, new QueueRef(topic.name(), group, start(topic))).begin(topic);
    }
  }

  private void checkDeadLetters(Topic dlq) {
    if (dlq.compacted()) {
      throw operatorError(dlq.compactionWarning());
    }
    try {
      // Reveals bad producer properties before the first job fails.
      clients.producer(null, 0, "none").close(Duration.ZERO);
    } catch (KafkaException e) {
      throw KafkaErrors.of("write to topic " + dlq.name(), e);
    }
  }

  private Topic usable(QueueRef queue, AclOperation operation) {
    Topic topic =
        cluster
            .find(queue.name())
            .orElseThrow(
                () ->
                    operatorError(
                        "The Kafka topic %s does not exist. `turnout check --create` makes it."
                            .formatted(queue.name())));
    if (topic.denies(operation)) {
      throw operatorError("This user lacks %s on topic %s.".formatted(operation, topic.name()));
    }
    return topic;
  }

  /** Refuses to guess: a misspelt group would repeat finished jobs or skip a backlog. */
  private String start(Topic topic) {
    if (spec.queue().start() != null) {
      return spec.queue().start();
    }
    if (cluster.ranges(topic).values().stream().anyMatch(range -> range.length() > 0)
        && cluster.committed(group, topic).isEmpty()) {
      throw operatorError(
          ("Group %s has no offsets in topic %s, which holds records. Use the group that the route"
                  + " names, or set `start` to earliest, latest or group:NAME.")
              .formatted(group, topic.name()));
    }
    return "earliest";
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    keepAlive();
    try {
      if (membership == null) {
        // A consumer of an unreachable cluster reports no error, so the worker would look healthy.
        usable(spec.queue(), AclOperation.READ);
        membership = new WorkerGroupMember(cluster, spec, group);
      }
      return membership.assigned.take(most, wait);
    } catch (KafkaException e) {
      throw KafkaErrors.of("join group " + group, e);
    }
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    return ShadowMark.inHeaders(taken, spec.queue().name());
  }

  @Override
  public void keepAlive() {
    if (deadLetters != null) {
      deadLetters.closeIfIdle();
    }
    WorkerGroupMember ended = membership;
    if (ended != null && ended.assigned.isOver()) {
      membership = null;
      ended.close();
      throw ended.failure();
    }
  }

  @Override
  public boolean supportsDelayedRetry() {
    return false;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    List<Settlement.Bury> dead = new ArrayList<>();
    for (Settlement settlement : settlements) {
      if (settlement instanceof Settlement.Finish) {
        ((AssignedPartitions.RecordClaim) settlement.claim()).finish();
      } else if (settlement instanceof Settlement.Bury burial) {
        dead.add(burial);
      } else {
        throw new IllegalArgumentException("Kafka cannot delay a record");
      }
    }
    return dead.isEmpty() ? List.of() : requireNonNull(deadLetters).bury(dead);
  }

  @Override
  public void close() {
    try (cluster;
        deadLetters) {
      if (membership != null) {
        membership.close();
      }
    }
  }
}
