package dev.turnout.bench.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.kafka.KafkaServer;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The library against a plain consumer per partition, by how fast each group's offsets move. */
final class KafkaCase {
  private static final String OURS = "Worker library, concurrency 500";
  private static final String PEER = "A plain consumer per partition";
  private static final String TOPIC = "orders";
  private static final String DLQ = "failed";
  private static final int PARTITIONS = 4;
  private static final int CONCURRENCY = 500;

  private final String address;
  private final KafkaTopics topics;
  private final Duration window;
  private final int jobs;

  private KafkaCase(String address, KafkaTopics topics, Duration window) {
    this.address = address;
    this.topics = topics;
    this.window = window;
    this.jobs = (int) (CONCURRENCY * (2 * window.toMillis() + 10_000) / WaitingWorker.WAIT_MS);
  }

  static void run(Harness harness) throws Exception {
    try (KafkaServer server = new KafkaServer(Server.java(), "", "");
        KafkaTopics topics = new KafkaTopics(server.address())) {
      KafkaCase trials =
          new KafkaCase(server.address(), topics, Duration.ofMillis(harness.scaled(10_000)));
      trials.fill();
      Medians medians =
          harness.measure(
              "A 50 ms job on Kafka, 4 partitions",
              new Harness.Contender(OURS, () -> trials.measure(trials::library)),
              new Harness.Contender(PEER, () -> trials.measure(trials::plain)));
      harness.atLeast(
          "Times a plain consumer per partition", medians.ratio(OURS, PEER, TrialFigures.RATE), 10);
    }
  }

  // A record that was not written can only make the topic run dry, which is checked.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void fill() {
    topics.create(TOPIC, PARTITIONS, Map.of());
    topics.create(DLQ, 1, Map.of());
    Map<String, Object> config =
        Map.of("batch.size", 256 << 10, "max.in.flight.requests.per.connection", 1);
    try (Producer<byte[], byte[]> producer = topics.producer(config)) {
      for (int n = 0; n < jobs; n++) {
        producer.send(new ProducerRecord<>(TOPIC, Orders.key(n).getBytes(UTF_8), Orders.body(n)));
      }
    }
  }

  private Server library(String group) {
    return Processes.peer(
        WaitingWorker.class,
        "broker=kafka://" + address,
        "live_queue=" + TOPIC,
        "group=" + group,
        "start=earliest",
        "dlq=" + DLQ,
        "concurrency=" + CONCURRENCY,
        "outcomes=" + Scratch.folder("outcomes"));
  }

  private Server plain(String group) {
    return Processes.peer(
        PlainConsumers.class, address, TOPIC, group, Integer.toString(PARTITIONS));
  }

  /** Warms up for one window and measures the next. */
  private TrialFigures measure(Function<String, Server> contender) throws InterruptedException {
    String group = "run-" + UUID.randomUUID();
    try (Server worker = contender.apply(group)) {
      worker.awaitThat("jobs finish", () -> topics.committed(group) > 0);
      Thread.sleep(window.toMillis());
      long before = topics.committed(group);
      long began = System.nanoTime();
      Duration cpu = Processes.cpu(worker.handle());
      Thread.sleep(window.toMillis());
      long done = topics.committed(group) - before;
      TrialFigures reading =
          TrialFigures.rate(done, Duration.ofNanos(System.nanoTime() - began))
              .withCpu("worker", Processes.cpu(worker.handle()).minus(cpu), done)
              .with("worker MB", Processes.peakMegabytes(worker.handle()));
      assertThat(before + done)
          .as("the topic ran dry")
          .isLessThan(topics.ends(TOPIC).values().stream().mapToLong(Long::longValue).sum());
      assertThat(topics.read(DLQ)).as("dead letters").isEmpty();
      return reading;
    }
  }
}
