package dev.turnout.testkit.kafka;

import static dev.turnout.testkit.kafka.KafkaTopics.get;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * The Kafka server that the tests of one JVM share, or a {@link KafkaCluster}. Like a broker with
 * default settings, it creates any topic that a client asks it to. Each topic's consumer group has
 * the topic's name.
 */
public final class KafkaFixture implements BrokerFixture {
  public static final int PARTITIONS = 3;
  public static final String USER = "turnout";
  public static final String PASSWORD = "s3cret \"pa$$\\word";
  public static final String STORE_PASSWORD = "store-secret";
  private static @Nullable KafkaFixture shared;

  public final KafkaTopics topics;

  /** Holds the certificate of the listener at {@link #secureAddress}, which asks for a login. */
  public final Path keyStore = Scratch.folder("kafka-keys").resolve("server.p12");

  public final String secureAddress = "127.0.0.1:" + Ports.free();

  private final List<KafkaServer> nodes;
  private final Map<String, Map<TopicPartition, Long>> positions = new ConcurrentHashMap<>();

  private KafkaFixture() {
    Command.run(
            Server.tool("keytool"),
            "-J-XX:TieredStopAtLevel=1",
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=localhost",
            "-ext",
            "san=ip:127.0.0.1",
            "-storepass",
            STORE_PASSWORD,
            "-keystore",
            keyStore.toString())
        .assertExit(0);
    nodes = List.of(node(secureAddress, null));
    topics = new KafkaTopics(address());
    ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
    get(
        topics
            .admin
            .alterUserScramCredentials(
                List.of(new UserScramCredentialUpsertion(USER, scram, PASSWORD)))
            .all());
  }

  /** Without the secure listener, and without permissions. */
  KafkaFixture(List<KafkaServer> nodes) {
    this.nodes = nodes;
    topics = new KafkaTopics(address(), nodes.size());
  }

  private KafkaServer node(String secure, @Nullable KafkaServer first) {
    List<String> java = new ArrayList<>(Server.java());
    // Much of a start otherwise goes into growing the heap.
    java.add("-Xmn192m");
    return new KafkaServer(
        java,
        "SASL_SSL://" + secure,
        """
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
        ssl.keystore.location=%s
        ssl.keystore.password=%s
        sasl.enabled.mechanisms=SCRAM-SHA-512
        listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\
        org.apache.kafka.common.security.scram.ScramLoginModule required;
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        allow.everyone.if.no.acl.found=true
        group.consumer.min.session.timeout.ms=6000
        group.consumer.session.timeout.ms=6000
        group.consumer.min.heartbeat.interval.ms=200
        group.consumer.heartbeat.interval.ms=200
        offsets.topic.num.partitions=2
        broker.heartbeat.interval.ms=100
        replica.fetch.backoff.ms=50
        group.coordinator.append.linger.ms=0
        log.cleaner.dedupe.buffer.size=2097152
        """
            .formatted(keyStore, STORE_PASSWORD),
        first);
  }

  /** Starts broker 2. The caller must leave nothing on it that other tests need. */
  public KafkaServer addBroker() {
    return node("127.0.0.1:" + Ports.free(), nodes.get(0));
  }

  public static synchronized KafkaFixture shared() {
    if (shared == null) {
      shared = new KafkaFixture();
    }
    return shared;
  }

  public String address() {
    return nodes.stream().map(KafkaServer::address).collect(Collectors.joining(","));
  }

  @Override
  public String routeYaml() {
    return "broker: kafka://" + address();
  }

  @Override
  public String queueYaml(String queue, boolean source) {
    return "queue: " + queue + ", group: " + queue + (source ? ", start: earliest" : "");
  }

  @Override
  public void create(String queue) {
    positions.remove(queue);
    topics.create(queue, PARTITIONS, Map.of());
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    send(
        Map.of(),
        samples.stream()
            .map(
                sample ->
                    new ProducerRecord<>(
                        queue, sample.key().getBytes(UTF_8), sample.body().getBytes(UTF_8)))
            .toList());
  }

  /** Returns once all are acknowledged. */
  public void send(Map<String, ?> properties, List<ProducerRecord<byte[], byte[]>> records) {
    Map<String, Object> config = new HashMap<>(properties);
    // A new partition refuses its first request, and must not take the second ahead of the retry.
    config.put("max.in.flight.requests.per.connection", 1);
    try (Producer<byte[], byte[]> producer = topics.producer(config)) {
      List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
      sent.forEach(KafkaTopics::get);
    }
  }

  @Override
  public List<String> take(String queue) {
    List<String> bodies = new ArrayList<>();
    if (topics.exists(queue)) {
      Map<TopicPartition, Long> at = positions.computeIfAbsent(queue, unread -> new HashMap<>());
      topics.read(queue, at, record -> bodies.add(new String(record.value(), UTF_8)));
      if (!bodies.isEmpty()) {
        commit(queue, at);
      }
    }
    return bodies;
  }

  /** Sets the offsets of a group that has no members. */
  public void commit(String group, Map<TopicPartition, Long> offsets) {
    Map<TopicPartition, OffsetAndMetadata> wanted = new HashMap<>();
    offsets.forEach((partition, offset) -> wanted.put(partition, new OffsetAndMetadata(offset)));
    get(topics.admin.alterConsumerGroupOffsets(group, wanted).all());
  }

  @Override
  public boolean isDrained(String source) {
    return topics.committed(source)
            == topics.ends(source).values().stream().mapToLong(Long::longValue).sum()
        && endsAreComplete();
  }

  /** A transaction's offsets can show a moment before its records do. */
  public boolean endsAreComplete() {
    ListTransactionsOptions ending =
        new ListTransactionsOptions()
            .filterStates(List.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
    return get(topics.admin.listTransactions(ending).all()).isEmpty();
  }

  @Override
  public void restart() {
    nodes.forEach(KafkaServer::restart);
  }

  @Override
  public List<Outage> outages() {
    Outage deleted = new Outage("a deleted topic", true, topics::delete, this::create);
    Outage revoked = new Outage("a revoked permission", true, this::denyWrites, this::allowWrites);
    return nodes.size() == 1 ? List.of(deleted, revoked) : List.of(deleted);
  }

  public void denyWrites(String topic) {
    get(
        topics
            .admin
            .createAcls(
                List.of(
                    rule(topic, AclOperation.ALL, AclPermissionType.ALLOW),
                    rule(topic, AclOperation.WRITE, AclPermissionType.DENY)))
            .all());
    Waits.forThat("writes are denied").until(() -> !isWritable(topic));
  }

  public void allowWrites(String topic) {
    AclBinding denial = rule(topic, AclOperation.WRITE, AclPermissionType.DENY);
    get(topics.admin.deleteAcls(List.of(denial.toFilter())).all());
  }

  private boolean isWritable(String topic) {
    DescribeTopicsOptions options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    return get(topics.admin.describeTopics(List.of(topic), options).allTopicNames())
        .values()
        .stream()
        .allMatch(found -> found.authorizedOperations().contains(AclOperation.WRITE));
  }

  private static AclBinding rule(String topic, AclOperation operation, AclPermissionType type) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
        new AccessControlEntry("User:*", "*", operation, type));
  }

  @Override
  public boolean exactlyOnce() {
    return true;
  }

  @Override
  public boolean ordered() {
    return true;
  }

  @Override
  public int backlog() {
    return 20_000;
  }
}
