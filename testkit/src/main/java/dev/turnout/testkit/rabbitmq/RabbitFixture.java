package dev.turnout.testkit.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** RabbitMQ queues of one type. */
public final class RabbitFixture implements BrokerFixture {
  private final List<RabbitServer> nodes;
  private final String queueType;
  private RabbitServer connected;
  private Connection connection;
  private String retryDelay = "\ndelayed_retry_max: 0s";

  /** Work on a channel. */
  public interface Call<T> {
    T on(Channel channel) throws Exception;
  }

  /**
   * @param queueType classic or quorum
   */
  public RabbitFixture(RabbitServer server, String queueType) {
    this(List.of(server), queueType);
  }

  /** Uses the first of a cluster's nodes that is up, and stays there while it is. */
  public RabbitFixture(List<RabbitServer> nodes, String queueType) {
    this.nodes = nodes;
    this.queueType = queueType;
    connected = server();
    connection = connected.connect();
  }

  private RabbitServer server() {
    return nodes.stream().filter(RabbitServer::isUp).findFirst().orElseThrow();
  }

  /** Runs the call on a fresh channel, and waits for the confirms of what it published. */
  public <T> T call(Call<T> call) {
    try (Channel channel = connection().createChannel()) {
      channel.confirmSelect();
      T result = call.on(channel);
      channel.waitForConfirmsOrDie(Waits.LIMIT.toMillis());
      return result;
    } catch (Exception e) {
      throw new AssertionError("RabbitMQ refused the fixture", e);
    }
  }

  private synchronized Connection connection() {
    if (!connection.isOpen() || !connected.isUp()) {
      connected = server();
      connection = connected.connect();
    }
    return connection;
  }

  @Override
  public String routeYaml() {
    return "broker: " + RabbitCluster.url(nodes) + "\ndrained_after: 2s" + retryDelay;
  }

  /** Has its routes leave open whether a policy delays retries. */
  public RabbitFixture withoutRetryDelay() {
    retryDelay = "";
    return this;
  }

  @Override
  public void create(String queue) {
    create(queue, Map.of());
  }

  public void create(String queue, Map<String, Object> arguments) {
    Map<String, Object> all = new HashMap<>(arguments);
    all.putIfAbsent("x-queue-type", queueType);
    call(channel -> channel.queueDeclare(queue, true, false, false, all));
  }

  public void delete(String queue) {
    call(channel -> channel.queueDelete(queue));
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    publish(
        queue,
        MessageProperties.MINIMAL_PERSISTENT_BASIC,
        samples.stream().map(sample -> sample.body().getBytes(UTF_8)).toList());
  }

  public void publish(String queue, AMQP.BasicProperties properties, Iterable<byte[]> bodies) {
    call(
        channel -> {
          for (byte[] body : bodies) {
            channel.basicPublish("", queue, properties, body);
          }
          return true;
        });
  }

  @Override
  public List<String> take(String queue) {
    List<String> bodies = new ArrayList<>();
    drain(queue, body -> bodies.add(new String(body, UTF_8)));
    return bodies;
  }

  /** Removes the messages that are ready now. Nobody else may be consuming the queue. */
  public void drain(String queue, Consumer<byte[]> receiver) {
    consume(queue, delivery -> receiver.accept(delivery.getBody()));
  }

  @Override
  public EnvelopeClient envelopes() {
    return new RabbitEnvelopes(this);
  }

  void consume(String queue, Consumer<Delivery> receiver) {
    call(
        channel -> {
          long ready = channel.messageCount(queue);
          if (ready > 0) {
            BlockingQueue<Delivery> arrived = new LinkedBlockingQueue<>();
            channel.basicQos((int) Math.min(ready, 5000));
            channel.basicConsume(queue, (tag, delivery) -> arrived.add(delivery), tag -> {});
            for (long left = ready - 1; left >= 0; left--) {
              var next = arrived.poll(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS);
              receiver.accept(requireNonNull(next, "a counted message never came"));
              if (left % 1000 == 0) {
                channel.basicAck(next.getEnvelope().getDeliveryTag(), true);
              }
            }
          }
          return true;
        });
  }

  /** Waits for the queue's next message and removes it. */
  public GetResponse next(String queue) {
    return Waits.forThat("a message is in " + queue)
        .until(() -> call(channel -> channel.basicGet(queue, true)), Objects::nonNull);
  }

  public long ready(String queue) {
    return call(channel -> channel.messageCount(queue));
  }

  @Override
  public boolean isDrained(String source) {
    return ready(source) == 0 && nothingIsUnacknowledged() && ready(source) == 0;
  }

  /** Asked of every channel, because a quorum queue's own count lags by seconds. */
  private boolean nothingIsUnacknowledged() {
    return server()
        .control("list_channels", "--silent", "messages_unacknowledged")
        .lines()
        .allMatch("0"::equals);
  }

  @Override
  public void restart() {
    nodes.forEach(RabbitServer::restart);
  }

  @Override
  public List<Outage> outages() {
    Outage deleted = new Outage("deleted", true, this::delete, this::create);
    // A quorum queue overshoots its length limit, so it has no moment at which it takes nothing.
    Outage full = new Outage("full, with reject-publish", true, this::limit, this::lift);
    return queueType.equals("classic") ? List.of(deleted, full) : List.of(deleted);
  }

  private void limit(String queue) {
    String definition = "{\"max-length\":0,\"overflow\":\"reject-publish\"}";
    server().control("set_policy", queue, "^" + queue + "$", definition);
  }

  private void lift(String queue) {
    server().control("clear_policy", queue);
  }

  @Override
  public boolean exactlyOnce() {
    return false;
  }
}
