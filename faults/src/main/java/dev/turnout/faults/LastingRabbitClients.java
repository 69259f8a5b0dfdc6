package dev.turnout.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;

/**
 * A producer and consumers that keep their channels. Those are told of a queue's new leader, while
 * a new channel can wait minutes for a frozen one. One thread at a time.
 */
final class LastingRabbitClients implements EnvelopeClient {
  private static final int PREFETCH = 1000;

  private record Subscription(Channel channel, BlockingQueue<Delivery> arrived) {}

  private final Connection connection;
  private final Map<String, Subscription> subscriptions = new HashMap<>();
  private Channel producer;

  /** To a node that is never lost. */
  LastingRabbitClients(Connection connection) {
    this.connection = connection;
    producer = confirming();
  }

  private Channel confirming() {
    try {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      return channel;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String sentWith(TestMessage sample) {
    return "";
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    producer = producer.isOpen() ? producer : confirming();
    try {
      for (TestMessage sample : samples) {
        producer.basicPublish(
            "", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, sample.body().getBytes(UTF_8));
      }
      producer.waitForConfirmsOrDie(Waits.LIMIT.toMillis());
    } catch (IOException | InterruptedException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public List<Opened> take(String queue) {
    Subscription own = subscriptions.computeIfAbsent(queue, this::subscribe);
    List<Delivery> deliveries = new ArrayList<>();
    own.arrived().drainTo(deliveries);
    try {
      if (!deliveries.isEmpty()) {
        own.channel()
            .basicAck(deliveries.get(deliveries.size() - 1).getEnvelope().getDeliveryTag(), true);
      }
    } catch (IOException | ShutdownSignalException e) {
      // They come again, as duplicates.
      leave(queue);
    }
    if (!own.channel().isOpen()) {
      leave(queue);
    }
    return deliveries.stream()
        .map(got -> new Opened(new String(got.getBody(), UTF_8), ""))
        .toList();
  }

  private Subscription subscribe(String queue) {
    try {
      Subscription own = new Subscription(connection.createChannel(), new LinkedBlockingQueue<>());
      own.channel().basicQos(PREFETCH);
      own.channel().basicConsume(queue, (tag, delivery) -> own.arrived().add(delivery), tag -> {});
      return own;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void leave(String queue) {
    Subscription own = subscriptions.remove(queue);
    try {
      if (own != null) {
        own.channel().abort();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
