package dev.turnout.brokers.kafka.inspection;

import static dev.turnout.brokers.inspection.Finding.Kind.MISSING;
import static dev.turnout.brokers.inspection.Finding.Kind.UNUSABLE;
import static dev.turnout.brokers.inspection.Finding.Kind.WARNING;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.kafka.KafkaSettings;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.StartOffsets;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.routing.KafkaWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one check of a route's topics, groups and permissions, and collects the findings. */
@SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
public final class KafkaRouteCheck {
  private static final long TAKEOVER_SESSION_MILLIS = 10_000;

  private final KafkaSettings settings;
  private final KafkaClientFactory clients;
  private final ClusterAdmin cluster;
  private final StartOffsets start;
  private final HangingTransactions hanging;
  private final List<Finding> findings = new ArrayList<>();

  public KafkaRouteCheck(ClusterAdmin cluster, StartOffsets start) {
    this.settings = cluster.settings();
    this.clients = cluster.clients();
    this.cluster = cluster;
    this.start = start;
    this.hanging = new HangingTransactions(cluster, start.hasBegun());
  }

  public List<Finding> run() {
    Topology topology = settings.topology();
    clients.validate();
    Topic source = describe(topology.source());
    if (source != null) {
      guarded(topology.source(), UNUSABLE, () -> checkSource(topology.source(), source));
      checkHanging(topology.source(), source);
    }
    if (settings.transactional()) {
      checkTransactions(topology.source());
    }
    for (QueueRef queue : topology.destinations()) {
      Topic topic = describe(queue);
      if (topic != null) {
        checkDestination(queue, topic);
        guarded(queue, WARNING, () -> checkGroup(queue, topic));
        checkHanging(queue, topic);
        if (source != null) {
          compare(queue, topic, source);
        }
      }
    }
    for (QueueRef dlq : topology.dlqs().values()) {
      Topic topic = describe(dlq);
      if (topic != null && topic.denies(AclOperation.READ)) {
        add(UNUSABLE, dlq, "This user may not read topic %s to count arrivals.", dlq.name());
      }
      if (topic != null && topic.compacted()) {
        warn(dlq, "%s", topic.compactionWarning());
      }
    }
    for (String name : clients.unknownProperties()) {
      warn(topology.source(), "No Kafka client has a property named %s.", name);
    }
    return findings.stream().distinct().toList();
  }

  private @Nullable Topic describe(QueueRef queue) {
    try {
      Topic topic = cluster.find(queue.name()).orElse(null);
      if (topic == null) {
        add(MISSING, queue, "Topic %s does not exist.", queue.name());
      }
      return topic;
    } catch (BrokerException e) {
      if (!(e.getCause() instanceof AuthorizationException)) {
        throw e;
      }
      add(UNUSABLE, queue, "This user may not describe topic %s.", queue.name());
      return null;
    }
  }

  private void checkSource(QueueRef queue, Topic topic) {
    String group = requireNonNull(queue.group());
    if (topic.denies(AclOperation.READ)) {
      add(UNUSABLE, queue, "This user may not read topic %s.", topic.name());
    }
    if (cluster.deniesGroup(group)) {
      add(UNUSABLE, queue, "This user may not join group %s. Allow Read on it.", group);
    }
    if (cluster.members(group).stream().anyMatch(clients::isNotRouter)) {
      add(
          UNUSABLE,
          queue,
          "Group %s has members that are not routers. Give the router a group of its own, with"
              + " `start: group:%s`.",
          group,
          group);
    }
    boolean begun = start.plan(topic).isEmpty();
    if (start.predecessorIsReading()) {
      String predecessor = requireNonNull(StartOffsets.predecessor(queue));
      if (begun) {
        warn(
            queue,
            "Group %s reads topic %s again, so its records are processed twice. Stop it.",
            predecessor,
            topic.name());
      } else {
        warn(queue, "%s", start.waitingFor(predecessor));
      }
    }
    if (settings.consumerProtocol()) {
      checkSession(queue, group);
    }
  }

  private void checkTransactions(QueueRef source) {
    String id = settings.transactionIds(requireNonNull(source.group())).memberPrefix("check");
    try {
      // Reaches the coordinator as a producer would, and starts nothing.
      new TransactionAdmin(cluster).describe(id);
    } catch (BrokerException e) {
      // A timeout is only a warning, because the coordinator may be moving to another broker.
      boolean silent = e.getCause() instanceof TimeoutException;
      add(
          e.needsOperator() ? UNUSABLE : WARNING,
          source,
          "%s",
          silent ? KafkaWriter.NO_COORDINATOR : e.getMessage());
    }
  }

  private void checkHanging(QueueRef queue, Topic topic) {
    Topology topology = settings.topology();
    Consumer<String> report = sentence -> warn(queue, "%s", sentence);
    // Only the live sides are written in transactions.
    if (!queue.equals(topology.source()) && !queue.equals(topology.shadow())) {
      guarded(queue, WARNING, () -> hanging.in(topic).forEach(report));
    }
    if (settings.transactionalReaders().contains(queue)) {
      String group = requireNonNull(queue.group());
      guarded(queue, WARNING, () -> hanging.inOffsets(group, topic).forEach(report));
    }
  }

  private void checkSession(QueueRef queue, String group) {
    ConfigEntry timeout =
        cluster.config(ConfigResource.Type.GROUP, group).get("consumer.session.timeout.ms");
    if (timeout != null && Long.parseLong(timeout.value()) > TAKEOVER_SESSION_MILLIS) {
      warn(
          queue,
          "A killed router's partitions will wait %s ms. Lower consumer.session.timeout.ms for"
              + " group %s, or use the classic group protocol.",
          timeout.value(),
          group);
    }
  }

  private void checkDestination(QueueRef queue, Topic topic) {
    if (topic.denies(AclOperation.WRITE)) {
      add(UNUSABLE, queue, "This user may not write to topic %s.", topic.name());
    }
    if (topic.config().isEmpty()) {
      warn(
          queue,
          "The settings of topic %s cannot be checked. Allow DescribeConfigs on it.",
          topic.name());
    } else if (topic.replicas() > 1 && topic.number("min.insync.replicas", 1) < 2) {
      warn(
          queue,
          "Topic %s can confirm a record that only one broker holds. Set min.insync.replicas to 2.",
          topic.name());
    }
    if (topic.replicas() > 1
        && topic.setting("unclean.leader.election.enable", "").equals("true")) {
      warn(
          queue,
          "Topic %s can lose confirmed records. Set unclean.leader.election.enable to false.",
          topic.name());
    }
  }

  private void checkGroup(QueueRef queue, Topic topic) {
    boolean shadow = queue.equals(settings.topology().shadow());
    if (queue.group() == null) {
      warn(
          queue,
          "The depth and age of topic %s are unknown%s. Name its consumers' `group`.",
          topic.name(),
          shadow ? "" : ", and handovers and reclaims depend on them");
      return;
    }
    // Called only because it fails when the user may not see the group.
    cluster.committed(queue.group(), topic);
    if (!shadow && cluster.deniesGroup(queue.group())) {
      warn(
          queue,
          "A rollback cannot reclaim or restore offsets without Read on group %s.",
          queue.group());
    }
    if (topic.denies(AclOperation.READ)) {
      warn(
          queue,
          "This user may not read topic %s. Allow Read on it, for its depth and age%s.",
          topic.name(),
          shadow ? "" : " and to end a transaction that Kafka leaves open there");
    }
  }

  private void compare(QueueRef queue, Topic topic, Topic source) {
    String name = topic.name();
    if (topic.size() < source.size()) {
      add(
          UNUSABLE,
          queue,
          "Topic %s has %d partitions and the source has %d. Records keep their partition, so add"
              + " the missing ones.",
          name,
          topic.size(),
          source.size());
    }
    if (topic.config().isEmpty() || source.config().isEmpty()) {
      return;
    }
    if (topic.compacted() && !source.compacted()) {
      add(
          UNUSABLE,
          queue,
          "Topic %s is compacted and the source is not, so a key's earlier records could vanish"
              + " unread. Set its cleanup.policy to delete.",
          name);
    }
    String rejected = "It will reject some records, which are then parked.";
    warnIfLower(queue, topic, source, "max.message.bytes", rejected);
    warnIfLower(queue, topic, source, "max.decompressed.message.bytes", rejected);
    warnIfLower(queue, topic, source, "message.timestamp.after.max.ms", rejected);
    warnIfLower(
        queue, topic, source, "retention.ms", "A backlog keeps its timestamps and may expire.");
    warnIfLower(
        queue, topic, source, "retention.bytes", "A large backlog would be deleted unread.");
    if (topic.setting("message.timestamp.type", "").equals("LogAppendTime")) {
      warn(queue, "Topic %s replaces timestamps, because it uses LogAppendTime.", name);
    } else if (topic.number("message.timestamp.before.max.ms", Long.MAX_VALUE) < Long.MAX_VALUE) {
      warn(
          queue,
          "Topic %s sets message.timestamp.before.max.ms, so an old backlog would be parked.",
          name);
    }
  }

  private void warnIfLower(
      QueueRef queue, Topic topic, Topic source, String setting, String effect) {
    // Unsigned, because -1 means no limit.
    if (Long.compareUnsigned(topic.number(setting, -1), source.number(setting, -1)) < 0) {
      warn(queue, "Topic %s has a lower %s than the source. %s", topic.name(), setting, effect);
    }
  }

  private void guarded(QueueRef queue, Finding.Kind kind, Runnable inspection) {
    try {
      inspection.run();
    } catch (BrokerException e) {
      if (!e.needsOperator() && kind != WARNING) {
        throw e;
      }
      add(kind, queue, "%s", e.getMessage());
    }
  }

  private void warn(QueueRef queue, String format, @Nullable Object... values) {
    add(WARNING, queue, format, values);
  }

  private void add(Finding.Kind kind, QueueRef queue, String format, @Nullable Object... values) {
    findings.add(new Finding(kind, queue, format.formatted(values)));
  }
}
