package dev.turnout.brokers.rabbitmq.client;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.internal.RawFrameHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One {@code basic.consume}, which fills an {@link DeliveryBuffer} until it is cancelled. */
public final class Subscription extends DefaultConsumer {
  private final ConsumeOptions terms;
  private final RawFrameHandler frameHandler;
  private final DeliveryBuffer inbox;
  private String tag = "";
  private @Nullable CompletableFuture<?> cancellation;

  /**
   * @param priority among the queue's consumers
   * @param arriving changes each message as it arrives
   * @param redelivered is given the tag of each redelivered message, before that is buffered
   */
  public record ConsumeOptions(
      String queue, int priority, UnaryOperator<RabbitMessage> arriving, LongConsumer redelivered) {
    public ConsumeOptions(String queue, int priority, UnaryOperator<RabbitMessage> arriving) {
      this(queue, priority, arriving, tag -> {});
    }

    public static ConsumeOptions of(String queue) {
      return new ConsumeOptions(queue, 0, UnaryOperator.identity());
    }
  }

  private Subscription(
      Channel channel, ConsumeOptions terms, RawFrameHandler frameHandler, DeliveryBuffer inbox) {
    super(channel);
    this.terms = terms;
    this.frameHandler = frameHandler;
    this.inbox = inbox;
  }

  public static Subscription start(
      Channel channel,
      ConsumeOptions terms,
      int prefetch,
      RawFrameHandler frameHandler,
      DeliveryBuffer inbox)
      throws IOException {
    Subscription subscription = new Subscription(channel, terms, frameHandler, inbox);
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

  public boolean isCancelled() {
    return cancellation != null;
  }

  /** Does not wait, since the reply may be behind deliveries that a full buffer is blocking. */
  public void cancel() throws IOException {
    if (cancellation == null) {
      cancellation =
          getChannel()
              .asyncCompletableRpc(new AMQP.Basic.Cancel.Builder().consumerTag(tag).build());
    }
  }

  /** Whether the broker has answered the cancel, after which nothing more arrives. */
  public boolean awaitEnd(Duration wait) {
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
                    frameHandler.deliveredProperties(),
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
