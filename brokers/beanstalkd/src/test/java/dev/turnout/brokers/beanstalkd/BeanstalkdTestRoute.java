package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** A route on fresh tubes, driven through the seam as the router would. */
final class BeanstalkdTestRoute implements AutoCloseable {
  final String source = "t" + UUID.randomUUID();
  final String legacy = source + ".legacy";
  final BeanstalkdClient client;
  final Broker broker;
  private Source consumer;

  BeanstalkdTestRoute(Beanstalkd server) {
    this(server, false);
  }

  BeanstalkdTestRoute(Beanstalkd server, boolean inOrder) {
    client = server.connect();
    Topology topology =
        new Topology(
            "orders",
            Format.JSON,
            QueueRef.named(source),
            QueueRef.named(legacy),
            null,
            null,
            Map.of(),
            inOrder);
    broker = new BeanstalkdSettings(new Url.Host("127.0.0.1", server.port()), topology).open();
  }

  String put(String tube, String body, int delay, int ttr) {
    return client.use(tube).put(body.getBytes(UTF_8), 1024, delay, ttr);
  }

  Source consumer() {
    if (consumer == null) {
      consumer = broker.source(QueueRef.named(source));
    }
    return consumer;
  }

  Batch fetch() {
    return Waits.forThat("a batch comes")
        .until(() -> consumer().fetch(Duration.ofMillis(200)), Objects::nonNull);
  }

  List<SendResult> send(Batch batch) {
    return batch
        .send(batch.messages().stream().map(job -> new Send(job, QueueRef.named(legacy))).toList())
        .join();
  }

  List<SendResult> sink(String tube, Message... messages) {
    try (Sink sink = broker.sink(QueueRef.named(tube))) {
      return sink.send(List.of(messages)).join();
    }
  }

  QueueState probe(String tube) {
    return broker.probe(QueueRef.named(tube));
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close();
    }
    broker.close();
    client.close();
  }
}
