package dev.turnout.brokers.rabbitmq.inspection;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.RetryWatch;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import java.io.IOException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Subscribes ahead of a queue's own consumers, so that a retry which falls due comes here. */
public final class DelayedRetryWatch implements RetryWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DelayedRetryWatch.class);

  private final String queue;
  private final RabbitConnection connection;
  private final Channel channel;
  private final String tag;
  private volatile boolean seen;
  private volatile boolean cancelled;

  public DelayedRetryWatch(RabbitSettings settings, String queue, int priority) {
    this.queue = queue;
    connection = RabbitConnector.open(settings, "retry watch");
    try {
      channel = connection.channel();
      channel.basicQos(1);
      tag =
          channel.basicConsume(
              queue,
              /* autoAck= */ false,
              Map.of("x-priority", priority),
              (consumer, delivery) -> seen = true,
              consumer -> cancelled = true);
    } catch (IOException | ShutdownSignalException e) {
      connection.close();
      throw RabbitErrors.during("watch queue " + queue, e);
    }
  }

  @Override
  public boolean hasSeenOne() {
    if (cancelled || !channel.isOpen()) {
      throw new BrokerException("RabbitMQ ended the watch on queue " + queue + "; try again.");
    }
    return seen;
  }

  @Override
  public void close() {
    try (connection) {
      channel.basicCancel(tag);
      // Unlike a closed connection, a nack does not count toward the delivery limit.
      channel.basicNack(0, /* multiple= */ true, /* requeue= */ true);
      channel.abort();
    } catch (IOException | ShutdownSignalException e) {
      LOG.debug("The broker takes back what the watch held", e);
    }
  }
}
