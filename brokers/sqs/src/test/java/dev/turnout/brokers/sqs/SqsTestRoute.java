package dev.turnout.brokers.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.sqs.ElasticMq;
import dev.turnout.testkit.sqs.FaultProxy;
import dev.turnout.testkit.sqs.SqsFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** A route on fresh queues, driven through the seam as the router would. */
public final class SqsTestRoute implements AutoCloseable {
  public static final SqsFixture SQS = SqsFixture.standard();
  public static final FaultProxy PROXY = SQS.proxy();
  public static final String SEND = "SendMessageBatch";
  public static final String RECEIVE = "ReceiveMessage";
  public static final String DELETE = "DeleteMessageBatch";
  public static final String HIDE = "ChangeMessageVisibilityBatch";

  public final String source;
  public final String legacy;
  public final String shadow;
  public final String dlq;
  public final Topology topology;
  public final Broker broker;
  private final boolean fifo;
  private Source consumer;

  /** Creates no queue. */
  public SqsTestRoute(boolean fifo, Duration visibility) {
    this.fifo = fifo;
    String name = "q" + UUID.randomUUID() + "%s" + (fifo ? ".fifo" : "");
    source = name.formatted("");
    legacy = name.formatted("-legacy");
    shadow = name.formatted("-shadow");
    dlq = name.formatted("-dlq");
    topology =
        new Topology(
            "orders",
            Format.JSON,
            ref(source),
            ref(legacy),
            null,
            ref(shadow),
            Map.of(Side.LEGACY, ref(dlq)),
            false);
    broker = open(topology, visibility);
  }

  public static Broker open(Topology topology, Duration visibility) {
    return settings(topology, visibility).open();
  }

  public static SqsSettings settings(Topology topology, Duration visibility) {
    return new SqsSettings(
        ElasticMq.REGION, PROXY.endpoint(), visibility, Duration.ofSeconds(1), topology);
  }

  public static SqsTestRoute standard() {
    return new SqsTestRoute(false, Duration.ofMinutes(2)).created();
  }

  public static SqsTestRoute fifo() {
    return new SqsTestRoute(true, Duration.ofMinutes(2)).created();
  }

  public SqsTestRoute created() {
    Stream.of(source, legacy, shadow, dlq).forEach(SQS::create);
    return this;
  }

  public static QueueRef ref(String name) {
    return QueueRef.named(name);
  }

  public static SendMessageBatchRequestEntry.Builder entry(String body) {
    return SendMessageBatchRequestEntry.builder().messageBody(body);
  }

  /** On a FIFO queue, a body's first character is its group. */
  public void publish(String... bodies) {
    SQS.send(
        source,
        Stream.of(bodies)
            .map(
                body ->
                    fifo
                        ? entry(body)
                            .messageGroupId(body.substring(0, 1))
                            .messageDeduplicationId(UUID.randomUUID().toString())
                        : entry(body))
            .toList());
  }

  public void publish(int count) {
    publish(IntStream.range(0, count).mapToObj(n -> "m" + n).toArray(String[]::new));
  }

  public Source consumer() {
    if (consumer == null) {
      consumer = broker.source(topology.source());
    }
    return consumer;
  }

  public Batch fetch() {
    return Waits.forThat("a batch comes")
        .until(() -> consumer().fetch(Duration.ofMillis(200)), Objects::nonNull);
  }

  public List<SendResult> send(Batch batch, List<Message> messages) {
    return batch
        .send(messages.stream().map(message -> new Send(message, topology.legacy())).toList())
        .join();
  }

  public List<SendResult> send(Batch batch) {
    return send(batch, batch.messages());
  }

  /** Moves this many messages to legacy, and waits until the source is empty. */
  public void route(int count) {
    for (int moved = 0; moved < count; ) {
      Batch batch = fetch();
      assertThat(send(batch)).hasOnlyElementsOfType(SendResult.Confirmed.class);
      batch.settle();
      moved += batch.messages().size();
    }
    holdUntil("the source is empty", () -> SQS.isDrained(source));
  }

  public void holdUntil(String what, Callable<Boolean> condition) {
    Waits.forThat(what)
        .until(
            () -> {
              consumer().hold();
              return condition.call();
            });
  }

  public List<SendResult> sink(String queue, List<Message> messages) {
    try (Sink sink = broker.sink(ref(queue))) {
      return sink.send(messages).join();
    }
  }

  public static List<Message> plain(String... bodies) {
    return Stream.of(bodies).<Message>map(PlainMessage::of).toList();
  }

  public static List<String> bodies(Batch batch) {
    return batch.messages().stream().map(message -> new String(message.body(), UTF_8)).toList();
  }

  public static List<String> kinds(List<SendResult> results) {
    return results.stream().map(result -> result.getClass().getSimpleName()).toList();
  }

  public void closeConsumer() {
    if (consumer != null) {
      consumer.close();
    }
    consumer = null;
  }

  @Override
  public void close() {
    // Closing waits up to a second for a poll, which the next test need not do.
    new Thread(this::closeConsumer).start();
    broker.close();
  }
}
