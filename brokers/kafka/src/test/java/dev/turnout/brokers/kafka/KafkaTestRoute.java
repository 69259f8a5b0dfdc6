package dev.turnout.brokers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.client.TransactionIds;
import dev.turnout.brokers.kafka.intake.KafkaIntake;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Fresh topics on the shared server, and a broker for them. */
public final class KafkaTestRoute implements AutoCloseable {
  public static final KafkaFixture KAFKA = KafkaFixture.shared();

  public final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
  public final QueueRef legacy = side("legacy");
  public final QueueRef candidate = side("candidate");
  public final QueueRef dlq = QueueRef.named(name + "-dlq");
  public final Map<String, String> client = new HashMap<>(Map.of("fetch.max.wait.ms", "20"));
  String address = KAFKA.address();
  String start = "earliest";
  public DeliveryMode delivery = DeliveryMode.EXACTLY_ONCE;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private int published;

  /** With the source, legacy and candidate topics. */
  public static KafkaTestRoute create() {
    return create(new KafkaTestRoute());
  }

  public static KafkaTestRoute create(KafkaTestRoute rig) {
    Stream.of(rig.name, rig.legacy.name(), rig.candidate.name()).forEach(KAFKA::create);
    return rig;
  }

  /** Chooses the group protocol, with heartbeats that make rebalances quick. */
  public void use(String protocol) {
    client.put("group.protocol", protocol);
    if (protocol.equals("classic")) {
      client.put("heartbeat.interval.ms", "100");
    }
  }

  /** Connects as the fixture's user, who lacks the rights that a rule gives to others. */
  public void logIn() {
    address = KAFKA.secureAddress;
    client.put("security.protocol", "SASL_SSL");
    client.put("ssl.truststore.location", KAFKA.keyStore.toString());
    client.put("ssl.truststore.password", KafkaFixture.STORE_PASSWORD);
    client.put("sasl.mechanism", "SCRAM-SHA-512");
    client.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required username=%s password=%s;"
            .formatted(KafkaFixture.USER, ClientProperties.quoted(KafkaFixture.PASSWORD)));
  }

  /** A router's producer that has routed record 0 to legacy, and has only the commit left. */
  @SuppressWarnings("removal")
  public Producer<byte[], byte[]> departedBeforeCommit() {
    String id =
        TransactionIds.next(settings(topology()).transactionIds(name).memberPrefix("departed"));
    Producer<byte[], byte[]> producer = KAFKA.topics.producer(Map.of("transactional.id", id));
    producer.initTransactions();
    producer.beginTransaction();
    KafkaTopics.get(producer.send(numbered(legacy.name(), 0)));
    producer.sendOffsetsToTransaction(
        Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(1)),
        new ConsumerGroupMetadata(name));
    return producer;
  }

  private QueueRef side(String side) {
    return new QueueRef(name + "-" + side, name + "-" + side, null);
  }

  public QueueRef source() {
    return new QueueRef(name, name, start);
  }

  public Topology topology() {
    return new Topology(
        "orders",
        Format.JSON,
        source(),
        legacy,
        candidate,
        null,
        Map.of(Side.CANDIDATE, dlq),
        false);
  }

  public Broker broker() {
    return closing(settings(topology()).open());
  }

  /** An opened worker's intake on the candidate's topic. */
  public Intake intake(String from) {
    QueueRef queue = new QueueRef(candidate.name(), candidate.group(), from);
    WorkerSpec spec = new WorkerSpec(queue, dlq, Format.JSON, 16, 1016, Duration.ofSeconds(6));
    Intake intake = closing(new KafkaIntake(settings(spec.topology()), spec));
    intake.open();
    return intake;
  }

  public TransactionAdmin transactions() {
    return new TransactionAdmin(
        closing(new ClusterAdmin(KafkaClientFactory.forRouter(settings(topology())))));
  }

  KafkaSettings settings(Topology topology) {
    return new KafkaSettings(
        List.of(address.split(",")),
        topology,
        delivery,
        Duration.ofMillis(50),
        "turnout",
        Map.copyOf(client));
  }

  /** Sends even numbers to legacy and odd ones to the candidate. */
  SteppedRouter pump() {
    return pump(broker());
  }

  public SteppedRouter pump(Broker broker) {
    return closing(
        new SteppedRouter(
            broker.source(source()),
            message -> number(message.body()) % 2 == 0 ? legacy : candidate));
  }

  public <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  List<TestMessage> publish(int count) {
    List<TestMessage> samples =
        IntStream.range(published, published + count).mapToObj(TestMessage::numbered).toList();
    published += count;
    KAFKA.publish(name, samples);
    return samples;
  }

  /** The numbers of the committed records in the topics. */
  public static List<Integer> numbers(QueueRef... queues) {
    return Stream.of(queues)
        .flatMap(queue -> KAFKA.topics.read(queue.name()).stream())
        .map(record -> number(record.value()))
        .toList();
  }

  public void drain(SteppedRouter... pumps) {
    SteppedRouter.until("the source is drained", () -> KAFKA.isDrained(name), pumps);
  }

  /** Everything published from that number on has been routed, once. */
  void assertRoutedOnceFrom(int first) {
    assertThat(numbers(legacy, candidate).stream().sorted())
        .containsExactlyElementsOf(IntStream.range(first, published).boxed().toList());
  }

  /** Polls that many records, and commits. */
  static void consume(Consumer<byte[], byte[]> worker, int count) {
    AtomicInteger seen = new AtomicInteger();
    Waits.forThat(count + " records are consumed")
        .until(() -> seen.addAndGet(worker.poll(Duration.ofMillis(50)).count()) == count);
    worker.commitSync();
  }

  public static int number(byte[] body) {
    return Math.max(0, body == null ? 0 : TestMessage.numberIn(new String(body, UTF_8)));
  }

  public static ProducerRecord<byte[], byte[]> numbered(String topic, int number) {
    return new ProducerRecord<>(
        topic, number % 3, null, bytes(TestMessage.numbered(number).body()));
  }

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Override
  public void close() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }
}
