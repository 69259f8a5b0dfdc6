package dev.turnout.bench.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.bench.Audit;
import dev.turnout.bench.DrainProgress;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.common.Stopwatch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.kafka.KafkaServer;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A filled source topic, which each contender in turn drains into two fresh topics. */
final class KafkaDrain implements AutoCloseable {
  private static final int PARTITIONS = 6;
  private static final Duration LIMIT = Duration.ofMinutes(3);
  private static final Duration STILL = Duration.ofSeconds(2);

  private final KafkaServer server;
  private final KafkaTopics topics;
  private final Workload workload;
  private final String source = "orders-" + UUID.randomUUID();

  // The audit finds any record that was not written.
  @SuppressWarnings("FutureReturnValueIgnored")
  KafkaDrain(KafkaServer server, KafkaTopics topics, Workload workload) {
    this.server = server;
    this.topics = topics;
    this.workload = workload;
    topics.create(source, PARTITIONS, Map.of());
    Map<String, Object> config = new HashMap<>(Assignment.TUNING);
    config.put("max.in.flight.requests.per.connection", 1);
    IntFunction<byte[]> bodies = workload.bodies();
    try (Producer<byte[], byte[]> producer = topics.producer(config)) {
      for (int n = 0; n < workload.count(); n++) {
        producer.send(new ProducerRecord<>(source, Orders.key(n).getBytes(UTF_8), bodies.apply(n)));
      }
    }
  }

  /** Times a fresh process from its first write to its last, then reads every record back. */
  TrialFigures by(Function<Assignment, Server> contender) throws InterruptedException {
    Assignment job =
        new Assignment(server.address(), source, "run-" + UUID.randomUUID(), workload.place());
    List<String> sides = List.of(job.legacy(), job.candidate());
    sides.forEach(side -> topics.create(side, PARTITIONS, Map.of()));
    TrialFigures figures;
    try (Server router = contender.apply(job)) {
      figures = watch(job, router).with("router MB", Processes.peakMegabytes(router.handle()));
      router.stop();
    }
    audit(job);
    sides.forEach(topics::delete);
    return figures;
  }

  /**
   * Goes by the destinations' end offsets. Markers count too, and move both ends of a span alike.
   */
  private TrialFigures watch(Assignment job, Server router) throws InterruptedException {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    Stream.of(job.legacy(), job.candidate())
        .flatMap(side -> topics.partitions(side).stream())
        .forEach(partition -> latest.put(partition, OffsetSpec.latest()));
    DrainProgress progress =
        new DrainProgress(workload.count())
            .withCpuOf("router", router.handle())
            .withCpuOf("broker", server.handle());
    Stopwatch running = Stopwatch.started();
    Stopwatch unchanged = Stopwatch.started();
    long written = 0;
    while (router.handle().isAlive() && running.isUnder(LIMIT)) {
      long before = written;
      written =
          KafkaTopics.get(topics.admin.listOffsets(latest).all()).values().stream()
              .mapToLong(end -> end.offset())
              .sum();
      if (written != before) {
        unchanged.start();
      }
      // Camel commits only a batch's last partition, so its offsets may never reach the end.
      if (progress.reached(written)
          && (topics.committed(job.group()) == workload.count() || unchanged.isOver(STILL))) {
        return progress.figures();
      }
      // Looking takes CPU from the rest, so it is frequent only at the start and near the end.
      Thread.sleep(written > 0 && written < 0.98 * workload.count() ? 150 : 15);
    }
    throw new AssertionError("The source was not drained:\n" + router.log());
  }

  private void audit(Assignment job) {
    Audit audit = new Audit(workload.count(), workload.plainBytes());
    UnaryOperator<byte[]> plain = workload.toPlain();
    Map<String, Consumer<byte[]>> sides =
        Map.of(job.legacy(), audit::legacy, job.candidate(), audit::candidate);
    sides.forEach(
        (topic, check) ->
            topics.read(
                topic, new HashMap<>(), record -> check.accept(plain.apply(record.value()))));
    audit.requireExact();
  }

  @Override
  public void close() {
    topics.delete(source);
  }
}
