package dev.turnout.brokers.kafka.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.KafkaSettings;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Makes admin calls. Each blocks, has a time limit, and fails with a readable message. */
public final class ClusterAdmin implements AutoCloseable {
  /** Lets the client time out by itself, because only then is an unresponsive one replaced. */
  private static final Duration CLIENTS_OWN_LIMIT = Duration.ofMillis(Long.MAX_VALUE);

  private final KafkaClientFactory clients;

  public ClusterAdmin(KafkaClientFactory clients) {
    this.clients = clients;
  }

  /** Makes producers and consumers for the same cluster. */
  public KafkaClientFactory clients() {
    return clients;
  }

  public KafkaSettings settings() {
    return clients.settings();
  }

  public Optional<Topic> find(String name) {
    return describe(name, new DescribeTopicsOptions().includeAuthorizedOperations(true))
        .map(found -> new Topic(found, config(ConfigResource.Type.TOPIC, name)));
  }

  /** Leaves out the topic's settings and this user's rights, which are most of a call's cost. */
  public Topic topic(String name) {
    return describe(name, new DescribeTopicsOptions())
        .map(found -> new Topic(found, Map.of()))
        .orElseThrow(
            () ->
                BrokerException.missingQueue("The Kafka topic " + name + " does not exist.", null));
  }

  private Optional<TopicDescription> describe(String name, DescribeTopicsOptions options) {
    return callUnless(
            UnknownTopicOrPartitionException.class,
            "describe topic " + name,
            admin -> admin.describeTopics(List.of(name), options).allTopicNames())
        .map(found -> found.get(name));
  }

  /** Empty when the user may not read it. */
  public Map<String, ConfigEntry> config(ConfigResource.Type type, String name) {
    ConfigResource resource = new ConfigResource(type, name);
    return callUnless(
            AuthorizationException.class,
            "read the settings of " + name,
            admin -> admin.describeConfigs(List.of(resource)).all())
        .map(found -> requireNonNull(found.get(resource)).entries())
        .orElse(List.of())
        .stream()
        .collect(Collectors.toMap(ConfigEntry::name, entry -> entry));
  }

  /** Each partition's readable offsets: from the first one kept to the first open transaction. */
  public Map<TopicPartition, OffsetRange> ranges(Topic topic) {
    return ranges(topic.partitions());
  }

  Map<TopicPartition, OffsetRange> ranges(Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> ends =
        offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    Map<TopicPartition, OffsetRange> ranges = new HashMap<>();
    offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED)
        .forEach(
            (partition, first) ->
                ranges.put(
                    partition,
                    new OffsetRange(first, Math.max(first, requireNonNull(ends.get(partition))))));
    return ranges;
  }

  /** Whether any record written so far is still neither committed nor aborted. */
  public boolean hasOpenTransaction(Collection<TopicPartition> partitions) {
    return !firstOpenOffsets(partitions).isEmpty();
  }

  /** The offset of the first record in an open transaction, for each partition that has one. */
  public Map<TopicPartition, Long> firstOpenOffsets(Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> written =
        offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    Map<TopicPartition, Long> stable =
        offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    stable.entrySet().removeIf(end -> end.getValue() >= requireNonNull(written.get(end.getKey())));
    return stable;
  }

  Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
    return offsets(partitions, which, isolation, CLIENTS_OWN_LIMIT);
  }

  public Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions,
      OffsetSpec which,
      IsolationLevel isolation,
      Duration within) {
    if (partitions.isEmpty()) {
      return new HashMap<>();
    }
    Map<TopicPartition, OffsetSpec> wanted =
        partitions.stream().collect(Collectors.toMap(each -> each, each -> which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    call(
            "read the offsets of topic " + partitions.iterator().next().topic(),
            within,
            admin -> admin.listOffsets(wanted, new ListOffsetsOptions(isolation)).all())
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  /** Only the partitions for which the group has committed an offset. */
  public Map<TopicPartition, Long> committed(String group, Topic topic) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    commits(group, topic.partitions())
        .forEach((partition, commit) -> offsets.put(partition, commit.offset()));
    return offsets;
  }

  public Map<TopicPartition, OffsetAndMetadata> commits(
      String group, List<TopicPartition> partitions) {
    Map<String, ListConsumerGroupOffsetsSpec> wanted =
        Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions));
    Map<TopicPartition, OffsetAndMetadata> offsets =
        new HashMap<>(
            call(
                "read the offsets of group " + group,
                admin -> admin.listConsumerGroupOffsets(wanted).partitionsToOffsetAndMetadata()));
    offsets.values().removeIf(Objects::isNull);
    return offsets;
  }

  /** Fails while the group has members. */
  public void commit(String group, Map<TopicPartition, Long> offsets) {
    Map<TopicPartition, OffsetAndMetadata> wanted = new HashMap<>();
    offsets.forEach((partition, offset) -> wanted.put(partition, new OffsetAndMetadata(offset)));
    commitWithMetadata(group, wanted);
  }

  public void commitWithMetadata(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
    run(
        "set the offsets of group " + group,
        admin -> admin.alterConsumerGroupOffsets(group, offsets).all());
  }

  /** Empty for a group that does not exist. */
  Optional<ConsumerGroupDescription> group(String name) {
    DescribeConsumerGroupsOptions options =
        new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true);
    return callUnless(
            GroupIdNotFoundException.class,
            "describe group " + name,
            admin -> admin.describeConsumerGroups(List.of(name), options).all())
        .map(found -> found.get(name));
  }

  /** Whether this user certainly may not join the group or set its offsets. */
  public boolean deniesGroup(String group) {
    return group(group)
        .map(ConsumerGroupDescription::authorizedOperations)
        .filter(allowed -> !allowed.contains(AclOperation.READ))
        .isPresent();
  }

  public List<MemberDescription> members(String group) {
    return group(group).stream().flatMap(found -> found.members().stream()).toList();
  }

  /** The members that read the topic, or may be about to, because the group is rebalancing. */
  public int readers(String group, String topic) {
    ConsumerGroupDescription found = group(group).orElse(null);
    if (found == null) {
      return 0;
    }
    boolean rebalancing = found.groupState() != GroupState.STABLE;
    return (int)
        found.members().stream()
            .filter(member -> !KafkaClientFactory.isReclaimer(member))
            .filter(member -> rebalancing || isAssigned(member, topic))
            .count();
  }

  private static boolean isAssigned(MemberDescription member, String topic) {
    return member.assignment().topicPartitions().stream().anyMatch(it -> it.topic().equals(topic));
  }

  /** Leaves an existing topic as it is. */
  public void create(NewTopic topic) {
    callUnless(
        TopicExistsException.class,
        "create topic " + topic.name(),
        admin -> admin.createTopics(List.of(topic)).all());
  }

  <T> T call(String action, Function<Admin, KafkaFuture<T>> request) {
    return requireNonNull(run(action, request));
  }

  /** Waits only for the given time, which is shorter than the client's own timeout. */
  <T> T call(String action, Duration within, Function<Admin, KafkaFuture<T>> request) {
    return requireNonNull(run(action, within.toMillis(), request));
  }

  <T> Optional<T> callUnless(
      Class<? extends RuntimeException> absent,
      String action,
      Function<Admin, KafkaFuture<T>> request) {
    try {
      return Optional.ofNullable(run(action, request));
    } catch (BrokerException e) {
      if (absent.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  <T> @Nullable T run(String action, Function<Admin, KafkaFuture<T>> request) {
    return run(action, CLIENTS_OWN_LIMIT.toMillis(), request);
  }

  private <T> @Nullable T run(String action, long millis, Function<Admin, KafkaFuture<T>> request) {
    String where = action + " at " + String.join(",", settings().servers());
    SharedAdmin source = SharedAdmin.join(clients, this);
    Admin asked = null;
    try {
      asked = source.get();
      return request.apply(asked).get(millis, TimeUnit.MILLISECONDS);
    } catch (java.util.concurrent.TimeoutException e) {
      throw KafkaErrors.of(where, new TimeoutException());
    } catch (ExecutionException e) {
      // The client would wait an hour on a connection that fell silent before its first answer.
      if (e.getCause() instanceof TimeoutException
          || e.getCause() instanceof IllegalArgumentException) {
        source.replace(requireNonNull(asked));
      }
      throw KafkaErrors.of(where, requireNonNull(e.getCause()));
    } catch (KafkaException e) {
      throw KafkaErrors.of(where, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaErrors.of(where, e);
    }
  }

  @Override
  public void close() {
    SharedAdmin.leave(this);
  }
}
