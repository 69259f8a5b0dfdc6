package dev.turnout.brokers.kafka.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.ClientProperties;
import dev.turnout.brokers.kafka.KafkaSettings;
import dev.turnout.brokers.kafka.internal.ClientInternals;
import dev.turnout.common.HeapBudget;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Makes Kafka clients. The user's properties override our defaults, but not fixed values. */
public final class KafkaClientFactory {
  public static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);
  public static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  /**
   * Well under {@link #CALL_TIMEOUT}, so that a call which meets a frozen broker can try another.
   */
  private static final int REQUEST_MILLIS = 5000;

  private static final int MIB = 1 << 20;
  private static final int BUFFER_BYTES = 64 * MIB;
  private static final String NAME_PREFIX = "turnout-";
  private static final String RECLAIMER = NAME_PREFIX + "reclaim";
  private static final List<Class<?>> ASSIGNORS =
      List.of(
          RangeAssignor.class,
          RoundRobinAssignor.class,
          StickyAssignor.class,
          CooperativeStickyAssignor.class);
  private static final AtomicInteger SERIAL = new AtomicInteger();

  private final KafkaSettings settings;
  private final boolean publicApiOnly;

  private KafkaClientFactory(KafkaSettings settings, boolean publicApiOnly) {
    this.settings = settings;
    this.publicApiOnly = publicApiOnly;
  }

  /** Its producers never create a topic, which takes non-public parts of kafka-clients. */
  public static KafkaClientFactory forRouter(KafkaSettings settings) {
    return new KafkaClientFactory(settings, false);
  }

  /** Its producers are the standard ones, so that a worker can use any version of kafka-clients. */
  public static KafkaClientFactory forWorker(KafkaSettings settings) {
    return new KafkaClientFactory(settings, true);
  }

  public KafkaSettings settings() {
    return settings;
  }

  /** Throws an operator error if a client would refuse the user's properties. Does no I/O. */
  public void validate() {
    try {
      for (ConfigDef definition : List.of(ConsumerConfig.configDef(), ProducerConfig.configDef())) {
        for (ConfigValue value : definition.validate(settings.client())) {
          if (settings.client().containsKey(value.name()) && !value.errorMessages().isEmpty()) {
            throw BrokerException.needsOperator(
                "Under `client`: "
                    + KafkaErrors.withPluginAdvice(value.errorMessages().get(0))
                    + ".",
                null);
          }
        }
      }
    } catch (KafkaException e) {
      throw KafkaErrors.of("use the properties under `client`", e);
    }
  }

  Admin admin() {
    // A new client that waits out a whole request on a frozen broker may then choose it again.
    // One that starts over before that moves on to another.
    long startOver = millis("request.timeout.ms", REQUEST_MILLIS).toMillis() * 4 / 5;
    Map<String, Long> defaults = Map.of("metadata.recovery.rebootstrap.trigger.ms", startOver);
    return Admin.create(config("admin", AdminClientConfig.configNames(), defaults));
  }

  public Consumer<byte[], byte[]> member(String group, PollLimit limit) {
    Map<String, Object> defaults = membership(group);
    // Also how often the heartbeat thread wakes, which adds up among many routes.
    defaults.put("retry.backoff.ms", 250);
    return consumer(config("source", ConsumerConfig.configNames(), defaults), limit);
  }

  /** Joins a side's group briefly. That group's own consumers must still be able to join. */
  public Consumer<byte[], byte[]> reclaimer(String group, PollLimit limit) {
    Map<String, Object> config = config("reclaim", ConsumerConfig.configNames(), membership(group));
    config.put("client.id", RECLAIMER + "-" + SERIAL.incrementAndGet());
    config.remove("group.instance.id");
    if (!settings.consumerProtocol()) {
      config.put("partition.assignment.strategy", ASSIGNORS);
    }
    return consumer(config, limit);
  }

  /** A worker's consumer. It is cooperative, so a rebalance stops only partitions that move. */
  public Consumer<byte[], byte[]> worker(
      String group, Duration session, int records, PollLimit limit) {
    Map<String, Object> defaults = membership(group);
    defaults.put("max.poll.records", records);
    // A resumed partition is not fetched until the idle partitions' fetch has returned.
    defaults.put("fetch.max.wait.ms", 100);
    if (!settings.consumerProtocol()) {
      defaults.put("session.timeout.ms", (int) session.toMillis());
      defaults.put("partition.assignment.strategy", List.of(CooperativeStickyAssignor.class));
    }
    return consumer(config("worker", ConsumerConfig.configNames(), defaults), limit);
  }

  /** The lease as a session timeout, within what brokers allow by default. */
  public Duration session(Duration lease) {
    return millis("session.timeout.ms", Math.min(Math.max(6000, lease.toMillis()), 1_800_000));
  }

  public Duration pollInterval() {
    return millis("max.poll.interval.ms", 300_000);
  }

  /** {@link #CALL_TIMEOUT}, unless a single request may take longer. */
  public Duration callTimeout() {
    return Collections.max(List.of(CALL_TIMEOUT, millis("request.timeout.ms", 0)));
  }

  private Duration millis(String property, long usual) {
    String given = settings.client().get(property);
    return Duration.ofMillis(given == null ? usual : Long.parseLong(given.strip()));
  }

  public static boolean isReclaimer(MemberDescription member) {
    return member.clientId().startsWith(RECLAIMER);
  }

  private Map<String, Object> membership(String group) {
    Map<String, Object> defaults = new HashMap<>();
    defaults.put("group.id", group);
    // The next fetch is sent only once a poll has taken all of the last one.
    defaults.put("max.poll.records", 8000);
    defaults.put("fetch.max.bytes", HeapBudget.bound(16 * MIB));
    // An added partition is noticed within this time.
    defaults.put("metadata.max.age.ms", 2000);
    if (!settings.consumerProtocol()) {
      // The least that brokers allow by default. A killed router's partitions wait this long.
      // Azure answers more slowly.
      defaults.put("session.timeout.ms", settings.onEventHubs() ? 30_000 : 6000);
      defaults.put("heartbeat.interval.ms", 1000);
    }
    return defaults;
  }

  /** A consumer outside any group, for small reads. */
  Consumer<byte[], byte[]> reader(PollLimit limit) {
    Map<String, Object> config = config("probe", ConsumerConfig.configNames(), Map.of());
    config.keySet().removeIf(name -> name.startsWith("group.") || name.startsWith("fetch."));
    config.put("fetch.max.wait.ms", 10);
    config.put("fetch.max.bytes", HeapBudget.bound(2 * MIB));
    config.put("max.partition.fetch.bytes", MIB / 8);
    return consumer(config, limit);
  }

  /**
   * @param batchBytes a default that the user's properties override, as is {@code compression}
   */
  public Producer<byte[], byte[]> producer(
      @Nullable String transactionalId, int batchBytes, String compression) {
    Map<String, Object> defaults = new HashMap<>();
    defaults.put("batch.size", batchBytes);
    defaults.put("compression.type", compression);
    defaults.put("buffer.memory", BUFFER_BYTES);
    // This limit applies before compression. The topic's own limit is the one that counts.
    defaults.put("max.request.size", BUFFER_BYTES);
    defaults.put("max.block.ms", callTimeout().toMillis());
    int request = (int) millis("request.timeout.ms", 0).toMillis();
    defaults.put("delivery.timeout.ms", Math.max(30_000, 2 * request));
    // Also the pause before a transaction that found the previous one still finishing.
    defaults.put("retry.backoff.ms", 10);
    if (transactionalId != null) {
      defaults.put("transactional.id", transactionalId);
    }
    Map<String, Object> config = config("producer", ProducerConfig.configNames(), defaults);
    return publicApiOnly
        ? new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())
        : ClientInternals.producer(config);
  }

  /** Whether a group's member is certainly not a router. */
  public boolean isNotRouter(MemberDescription member) {
    return !settings.client().containsKey("client.id")
        && !member.clientId().startsWith(NAME_PREFIX + "source");
  }

  /** The user's properties that no Kafka client knows: a plug-in's, or mistakes. */
  public List<String> unknownProperties() {
    return settings.client().keySet().stream()
        .filter(KafkaClientFactory::isUnknown)
        .sorted()
        .toList();
  }

  private static boolean isUnknown(String name) {
    return !AdminClientConfig.configNames().contains(name)
        && !ConsumerConfig.configNames().contains(name)
        && !ProducerConfig.configNames().contains(name);
  }

  private static Consumer<byte[], byte[]> consumer(Map<String, Object> config, PollLimit limit) {
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), limit);
  }

  private Map<String, Object> config(String role, Set<String> known, Map<String, ?> defaults) {
    Map<String, Object> config = new HashMap<>(defaults);
    config.put("bootstrap.servers", settings.servers());
    config.put("client.id", NAME_PREFIX + role + "-" + SERIAL.incrementAndGet());
    config.put("request.timeout.ms", REQUEST_MILLIS);
    // -1 lets the OS size the buffers, which then grow far beyond what a program may ask for.
    config.put("send.buffer.bytes", -1);
    config.put("receive.buffer.bytes", -1);
    // Event Hubs closes a connection that has been idle for four minutes.
    config.putIfAbsent("metadata.max.age.ms", 180_000);
    config.put("metric.reporters", "");
    config.put("enable.metrics.push", false);
    config.put(
        "default.api.timeout.ms",
        settings.client().getOrDefault("request.timeout.ms", "" + CALL_TIMEOUT.toMillis()));
    config.putAll(settings.client());
    config.putAll(ClientProperties.FIXED);
    config
        .keySet()
        .removeIf(
            name ->
                !known.contains(name) && !(settings.client().containsKey(name) && isUnknown(name)));
    return config;
  }
}
