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

/** One {@code basic.consume}, which fills a {@link DeliveryBuffer} until it is cancelled. */
public final class Subscription extends DefaultConsumer {
  private final ConsumeOptions options;
  private final RawFrameHandler frameHandler;
  private final DeliveryBuffer buffer;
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
      Channel channel,
      ConsumeOptions options,
      RawFrameHandler frameHandler,
      DeliveryBuffer buffer) {
    super(channel);
    this.options = options;
    this.frameHandler = frameHandler;
    this.buffer = buffer;
  }

  public static Subscription start(
      Channel channel,
      ConsumeOptions options,
      int prefetch,
      RawFrameHandler frameHandler,
      DeliveryBuffer buffer)
      throws IOException {
    Subscription subscription = new Subscription(channel, options, frameHandler, buffer);
    channel.basicQos(prefetch); // per consumer: quorum queues refuse a limit for the channel
    Map<String, Object> arguments =
        options.priority() == 0 ? Map.of() : Map.of("x-priority", options.priority());
    subscription.tag =
        channel.basicConsume(options.queue(), /* autoAck= */ false, arguments, subscription);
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
      options.redelivered().accept(envelope.getDeliveryTag());
    }
    buffer.add(
        envelope.getDeliveryTag(),
        options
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
    buffer.fail(
        new BrokerException(
            "RabbitMQ stopped delivering from queue "
                + options.queue()
                + ": it was deleted, its node is down, or consumer_timeout passed."));
  }
}
