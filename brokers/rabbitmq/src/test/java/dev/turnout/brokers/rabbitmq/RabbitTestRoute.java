package dev.turnout.brokers.rabbitmq;

import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.testkit.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** A route on fresh queue names, configured as a user would, and driven through the seam. */
public final class RabbitTestRoute implements AutoCloseable {
  public final String source;
  public final String legacy;
  public final String candidate;
  public final String shadow;
  public final String dlq;

  private final Deque<Runnable> closers = new ArrayDeque<>();

  public RabbitTestRoute() {
    this("q");
  }

  public RabbitTestRoute(String prefix) {
    source = prefix + UUID.randomUUID().toString().substring(0, 8);
    legacy = source + ".legacy";
    candidate = source + ".candidate";
    shadow = source + ".shadow";
    dlq = source + ".candidate.dlq";
  }

  /** Creates those queues that do not exist yet, as classic ones unless the source is there. */
  public RabbitTestRoute create() {
    try (Broker broker = settings(SharedRabbitServer.SERVER.url()).open()) {
      Stream.of(source, legacy, candidate, shadow, dlq)
          .forEach(queue -> broker.create(QueueRef.named(queue)));
    }
    return this;
  }

  public BrokerSettings settings(String url, String... lines) {
    String route =
        """
        broker: "%s"
        source: %s
        legacy: %s
        candidate: {queue: %s, dlq: %s}
        shadow: %s
        key: order_id
        %s
        """
            .formatted(url, source, legacy, candidate, dlq, shadow, String.join("\n", lines));
    byte[] file = ("routes:\n  orders:\n" + route.indent(4)).getBytes(UTF_8);
    return ConfigFile.load(Path.of("turnout.yaml"), file, Map.of(), List.of(new RabbitBrokerType()))
        .routes()
        .get("orders")
        .broker();
  }

  public Broker brokerAt(String url, String... lines) {
    Broker broker = settings(url, lines).open();
    closers.push(broker::close);
    return broker;
  }

  public Broker broker(String... lines) {
    return brokerAt(SharedRabbitServer.url("app"), lines);
  }

  public Source read(Broker broker, String queue) {
    Source opened = broker.source(QueueRef.named(queue));
    closers.push(opened::close);
    return opened;
  }

  public Source read(String... lines) {
    return read(broker(lines), source);
  }

  public void publish(String... bodies) {
    RABBIT.publish(source, null, Stream.of(bodies).map(body -> body.getBytes(UTF_8)).toList());
  }

  public void publish(AMQP.BasicProperties properties) {
    RABBIT.publish(source, properties, List.of("{}".getBytes(UTF_8)));
  }

  public static Batch fetch(Source source) {
    return Waits.forThat("a batch comes")
        .until(() -> source.fetch(Duration.ofSeconds(1)), Objects::nonNull);
  }

  public static List<SendResult> send(Batch batch, String queue) {
    return batch
        .send(batch.messages().stream().map(one -> new Send(one, QueueRef.named(queue))).toList())
        .join();
  }

  /** Sends and settles that many messages, and gives each one's result. */
  public static List<SendResult> move(Source source, int count, String queue) {
    List<SendResult> results = new ArrayList<>();
    while (results.size() < count) {
      Batch batch = fetch(source);
      results.addAll(send(batch, queue));
      batch.settle().join();
    }
    return results;
  }

  public static void awaitReady(String queue, long count) {
    Waits.forThat(queue + " holds " + count).until(() -> RABBIT.ready(queue) == count);
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
