package dev.turnout.brokers.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import dev.turnout.brokers.BrokerException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One {@code basic.consume}, which fills an {@link Inbox} until it is cancelled. */
final class Subscription extends DefaultConsumer {
  private final Terms terms;
  private final Wire wire;
  private final Inbox inbox;
  private String tag = "";
  private @Nullable CompletableFuture<?> cancellation;

  /**
   * @param priority among the queue's consumers
   * @param arriving changes each message as it arrives
   * @param redelivered is given the tag of each redelivered message, before that is buffered
   */
  record Terms(
      String queue, int priority, UnaryOperator<RabbitMessage> arriving, LongConsumer redelivered) {
    Terms(String queue, int priority, UnaryOperator<RabbitMessage> arriving) {
      this(queue, priority, arriving, tag -> {});
    }

    static Terms of(String queue) {
      return new Terms(queue, 0, UnaryOperator.identity());
    }
  }

  private Subscription(Channel channel, Terms terms, Wire wire, Inbox inbox) {
    super(channel);
    this.terms = terms;
    this.wire = wire;
    this.inbox = inbox;
  }

  static Subscription start(Channel channel, Terms terms, int prefetch, Wire wire, Inbox inbox)
      throws IOException {
    Subscription subscription = new Subscription(channel, terms, wire, inbox);
    channel.basicQos(prefetch); // per consumer: quorum queues refuse a limit for the channel
    Map<String, Object> arguments =
        terms.priority() == 0 ? Map.of() : Map.of("x-priority", terms.priority());
    subscription.tag =
        channel.basicConsume(terms.queue(), /* autoAck= */ false, arguments, subscription);
    return subscription;
  }

  boolean hasEnded() {
    return cancellation != null && cancellation.isDone();
  }

  boolean isCancelled() {
    return cancellation != null;
  }

  /** Does not wait, since the reply may be behind deliveries that a full buffer is blocking. */
  void cancel() throws IOException {
    if (cancellation == null) {
      cancellation =
          getChannel()
              .asyncCompletableRpc(new AMQP.Basic.Cancel.Builder().consumerTag(tag).build());
    }
  }

  /** Whether the broker has answered the cancel, after which nothing more arrives. */
  boolean awaitEnd(Duration wait) {
    return requireNonNull(cancellation)
        .handle((answer, failure) -> true)
        .completeOnTimeout(false, wait.toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }

  @Override
  public void handleDelivery(
      String consumerTag, Envelope envelope, AMQP.BasicProperties withheld, byte[] body) {
    if (envelope.isRedeliver()) {
      terms.redelivered().accept(envelope.getDeliveryTag());
    }
    inbox.add(
        envelope.getDeliveryTag(),
        terms
            .arriving()
            .apply(
                new RabbitMessage(
                    body,
                    wire.deliveredProperties(),
                    envelope.getExchange(),
                    envelope.getRoutingKey())));
  }

  @Override
  public void handleCancel(String consumerTag) {
    inbox.fail(
        new BrokerException(
            "RabbitMQ stopped delivering from queue "
                + terms.queue()
                + ": it was deleted, its node is down, or consumer_timeout passed."));
  }
}
