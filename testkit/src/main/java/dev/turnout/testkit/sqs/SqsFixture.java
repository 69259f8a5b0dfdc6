package dev.turnout.testkit.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** Standard or FIFO queues on ElasticMQ. Turnout reaches them through a {@link FaultProxy}. */
public final class SqsFixture implements BrokerFixture {
  private static final int BATCH = 10;

  private final ElasticMq server;
  private final SqsClient client;
  private final FaultProxy proxy;
  private final boolean fifo;

  public SqsFixture(ElasticMq server, boolean fifo, Duration delay) {
    this.server = server;
    this.fifo = fifo;
    client = server.client();
    proxy = new FaultProxy(server.endpoint(), delay);
  }

  public static SqsFixture standard() {
    return new SqsFixture(ElasticMq.shared(), false, Duration.ZERO);
  }

  public static SqsFixture fifo() {
    return new SqsFixture(ElasticMq.shared(), true, Duration.ZERO);
  }

  public FaultProxy proxy() {
    return proxy;
  }

  public SqsClient client() {
    return client;
  }

  public String url(String queue) {
    return server.url(queue);
  }

  /** A short visibility, because what a killed router held returns only after it. */
  @Override
  public String routeYaml() {
    return routeYaml("3s");
  }

  @Override
  public String steadyRouteYaml() {
    return routeYaml("20s");
  }

  private String routeYaml(String visibility) {
    return "broker: sqs://%s\nendpoint: %s\nvisibility: %s"
        .formatted(ElasticMq.REGION, proxy.endpoint(), visibility);
  }

  @Override
  public String queueName(String base) {
    return fifo ? base + ".fifo" : base;
  }

  @Override
  public void create(String queue) {
    create(queue, Map.of());
  }

  public void create(String queue, Map<String, String> attributes) {
    Map<String, String> all = new HashMap<>(attributes);
    if (queue.endsWith(".fifo")) {
      all.put("FifoQueue", "true");
    }
    client.createQueue(request -> request.queueName(queue).attributesWithStrings(all));
  }

  public void delete(String queue) {
    client.deleteQueue(request -> request.queueUrl(url(queue)));
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    send(queue, samples.stream().map(this::entry).toList());
  }

  SendMessageBatchRequestEntry.Builder entry(TestMessage sample) {
    return SendMessageBatchRequestEntry.builder()
        .messageBody(sample.body())
        .messageGroupId(fifo ? sample.key() : null)
        .messageDeduplicationId(fifo ? sample.id() : null);
  }

  @Override
  public EnvelopeClient envelopes() {
    return new SqsEnvelopes(this);
  }

  /** Sends the entries in order, giving them their ids. */
  public void send(String queue, List<SendMessageBatchRequestEntry.Builder> entries) {
    for (int first = 0; first < entries.size(); first += BATCH) {
      List<SendMessageBatchRequestEntry> batch =
          IntStream.range(first, Math.min(entries.size(), first + BATCH))
              .mapToObj(i -> entries.get(i).id("e" + i).build())
              .toList();
      assertThat(client.sendMessageBatch(r -> r.queueUrl(url(queue)).entries(batch)).failed())
          .isEmpty();
    }
  }

  @Override
  public List<String> take(String queue) {
    return takeMessages(queue).stream().map(Message::body).toList();
  }

  /** Receives and deletes until the queue gives no more. */
  public List<Message> takeMessages(String queue) {
    List<Message> taken = new ArrayList<>();
    for (List<Message> some = receive(queue); !some.isEmpty(); some = receive(queue)) {
      taken.addAll(some);
      List<DeleteMessageBatchRequestEntry> entries =
          some.stream()
              .map(
                  m ->
                      DeleteMessageBatchRequestEntry.builder()
                          .id(m.messageId())
                          .receiptHandle(m.receiptHandle())
                          .build())
              .toList();
      assertThat(client.deleteMessageBatch(r -> r.queueUrl(url(queue)).entries(entries)).failed())
          .isEmpty();
    }
    return taken;
  }

  private List<Message> receive(String queue) {
    return client
        .receiveMessage(
            request ->
                request
                    .queueUrl(url(queue))
                    .maxNumberOfMessages(BATCH)
                    .messageAttributeNames("All")
                    .messageSystemAttributeNamesWithStrings("All"))
        .messages();
  }

  public Map<String, String> attributes(String queue) {
    return client
        .getQueueAttributes(r -> r.queueUrl(url(queue)).attributeNames(QueueAttributeName.ALL))
        .attributesAsStrings();
  }

  /** Visible, hidden and delayed messages together. */
  public long depth(String queue) {
    Map<String, String> attributes = attributes(queue);
    return Stream.of("", "NotVisible", "Delayed")
        .mapToLong(kind -> Long.parseLong(attributes.get("ApproximateNumberOfMessages" + kind)))
        .sum();
  }

  @Override
  public boolean isDrained(String source) {
    return depth(source) == 0;
  }

  /** SQS never restarts; what its clients can meet is a spell of broken connections. */
  @Override
  public void restart() {
    long before = callsSoFar();
    proxy.interrupt();
    try {
      Waits.forThat("calls have met the interruption").until(() -> callsSoFar() > before + 3);
    } finally {
      proxy.resume();
    }
  }

  private long callsSoFar() {
    return proxy.calls().values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public List<Outage> outages() {
    return List.of(new Outage("deleted queue", true, this::delete, this::create));
  }

  @Override
  public boolean exactlyOnce() {
    return false;
  }

  @Override
  public boolean ordered() {
    return fifo;
  }

  @Override
  public int backlog() {
    return 600;
  }
}
