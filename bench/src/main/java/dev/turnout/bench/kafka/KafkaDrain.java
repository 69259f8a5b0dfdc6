package dev.turnout.bench.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.bench.Audit;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.kafka.KafkaServer;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.ArrayList;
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

  /** The destinations' end offsets, committed or not, and the CPU used, at one moment. */
  private record Look(long at, Map<TopicPartition, Long> ends, Duration router, Duration broker) {
    long written() {
      return ends.values().stream().mapToLong(Long::longValue).sum();
    }
  }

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
    List<Look> looks;
    double megabytes;
    try (Server router = contender.apply(job)) {
      looks = watch(job, router);
      megabytes = Processes.peakMegabytes(router.handle());
      router.stop();
    }
    Map<TopicPartition, Long> lastOffsets = audit(job);
    sides.forEach(topics::delete);

    Look first = looks.stream().filter(look -> look.written() > 0).findFirst().orElseThrow();
    Look last = looks.stream().filter(look -> covers(look, lastOffsets)).findFirst().orElseThrow();
    long moved = workload.count() - first.written();
    return TrialFigures.rate(moved, Duration.ofNanos(last.at() - first.at()))
        .withCpu("router", last.router().minus(first.router()), moved)
        .withCpu("broker", last.broker().minus(first.broker()), moved)
        .with("router MB", megabytes);
  }

  /** Looks often only at the start and near the end, because looking takes CPU from the rest. */
  private List<Look> watch(Assignment job, Server router) throws InterruptedException {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    Stream.of(job.legacy(), job.candidate())
        .flatMap(side -> topics.partitions(side).stream())
        .forEach(partition -> latest.put(partition, OffsetSpec.latest()));
    List<Look> looks = new ArrayList<>();
    long began = System.nanoTime();
    double done = 0;
    while (router.handle().isAlive() && System.nanoTime() - began < LIMIT.toNanos()) {
      boolean drained =
          done >= 1 && (topics.committed(job.group()) == workload.count() || isStill(looks));
      Map<TopicPartition, Long> ends = new HashMap<>();
      KafkaTopics.get(topics.admin.listOffsets(latest).all())
          .forEach((partition, end) -> ends.put(partition, end.offset()));
      Look look =
          new Look(
              System.nanoTime(),
              ends,
              Processes.cpu(router.handle()),
              Processes.cpu(server.handle()));
      looks.add(look);
      done = (double) look.written() / workload.count();
      if (drained) {
        return looks;
      }
      Thread.sleep(done > 0 && done < 0.9 ? 150 : 15);
    }
    throw new AssertionError("The source was not drained:\n" + router.log());
  }

  /** Camel commits only a batch's last partition, so its offsets may never reach the end. */
  private static boolean isStill(List<Look> looks) {
    Look now = looks.get(looks.size() - 1);
    return looks.stream()
        .anyMatch(
            then -> then.written() == now.written() && now.at() - then.at() > STILL.toNanos());
  }

  private static boolean covers(Look look, Map<TopicPartition, Long> lastOffsets) {
    return lastOffsets.entrySet().stream()
        .allMatch(last -> look.ends().getOrDefault(last.getKey(), 0L) > last.getValue());
  }

  /** Gives the offset of each partition's last record. */
  private Map<TopicPartition, Long> audit(Assignment job) {
    Audit audit = new Audit(workload.count(), workload.plainBytes());
    UnaryOperator<byte[]> plain = workload.toPlain();
    Map<TopicPartition, Long> lastOffsets = new HashMap<>();
    Map<String, Consumer<byte[]>> sides =
        Map.of(job.legacy(), audit::legacy, job.candidate(), audit::candidate);
    sides.forEach(
        (topic, check) ->
            topics.read(
                topic,
                new HashMap<>(),
                record -> {
                  check.accept(plain.apply(record.value()));
                  lastOffsets.put(new TopicPartition(topic, record.partition()), record.offset());
                }));
    audit.requireExact();
    return lastOffsets;
  }

  @Override
  public void close() {
    topics.delete(source);
  }
}
