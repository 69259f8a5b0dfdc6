package dev.turnout.brokers.rabbitmq.client;

import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.brokers.rabbitmq.internal.RawFrameHandler;
import dev.turnout.brokers.routing.SendResult;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks a message's size and user_id before it is published. The broker answers a violation by
 * closing the channel, which would leave the outcome of every unconfirmed message unknown.
 */
final class PublishLimits {
  private static final int MOST_USERS_KEPT = 1000;

  private final RabbitConnection connection;
  private final Map<String, Boolean> mayActAs = new HashMap<>();
  private volatile long largestBodyBytes = Long.MAX_VALUE;

  PublishLimits(RabbitConnection connection) {
    this.connection = connection;
  }

  /** Records max_message_size, which the broker reveals only when it refuses a message. */
  void limitBodies(long bytes) {
    largestBodyBytes = bytes;
  }

  /** Why the message must not be published, or null if it may be. One thread calls it. */
  @Nullable SendResult rejection(Publication message) throws IOException {
    String user = message.properties().text(AmqpProperty.USER_ID);
    if (user != null && !mayActAs(user, message)) {
      // Not Unfit: such a producer sets user_id on all its messages, and all would be parked.
      return new SendResult.Refused(
          "RabbitMQ does not let Turnout's login send a message with user_id "
              + user
              + "; give the login the impersonator tag, or set `user_id: header` on the route, and restart.");
    }
    return sizeRejection(message);
  }

  @Nullable SendResult sizeRejection(Publication message) {
    if (message.body().length > largestBodyBytes) {
      return new SendResult.Unfit(
          "The body has %d bytes, and RabbitMQ's max_message_size is %d."
              .formatted(message.body().length, largestBodyBytes));
    }
    int headerBytes = RawFrameHandler.frameBytes(message.properties());
    if (headerBytes > connection.frameLimitBytes()) {
      return new SendResult.Unfit(
          "The headers take %d bytes, and RabbitMQ's frame_max is %d."
              .formatted(headerBytes, connection.frameLimitBytes()));
    }
    // The client reads a key as text, in which each byte that is not UTF-8 becomes three.
    if (!message.exchange().isEmpty() && !AmqpProperty.isShort(message.routingKey())) {
      return new SendResult.Unfit("The routing key is not UTF-8, and too long as text.");
    }
    return null;
  }

  private boolean mayActAs(String user, Publication message) throws IOException {
    Boolean known = mayActAs.get(user);
    if (known != null) {
      return known;
    }
    boolean allowed = true;
    try {
      byte[] claim = message.properties().get(AmqpProperty.USER_ID);
      connection.testPublish(
          EncodedProperties.EMPTY.with(AmqpProperty.USER_ID, claim), RabbitConnector.CALL_TIMEOUT);
    } catch (IOException e) {
      allowed = false;
      if (!CloseReply.in(e).text().contains("user_id")) {
        throw e;
      }
    }
    if (mayActAs.size() == MOST_USERS_KEPT) {
      mayActAs.clear();
    }
    mayActAs.put(user, allowed);
    return allowed;
  }
}
