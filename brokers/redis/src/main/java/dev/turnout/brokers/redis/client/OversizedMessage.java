package dev.turnout.brokers.redis.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageLimits;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.util.List;
import java.util.Map;

/**
 * A placeholder for a message too large to read. It stays in Redis, where a script moves it.
 *
 * @param digest the SHA-1 by which that script finds it
 * @param score empty unless it is in a sorted set
 * @param lane as in {@link ListElement}
 */
public record OversizedMessage(String digest, String score, int lane) implements Message {
  /** Whether a script answered with a digest in the place of a body. */
  public static boolean isDigest(Response body) {
    return body.type() == ResponseType.MULTI;
  }

  public static OversizedMessage of(Response digest, String score, int lane) {
    return new OversizedMessage(digest.get(0).toString(), score, lane);
  }

  /** Adds the bodies to a move script's arguments. Only a batch's last can be a placeholder. */
  public static void addBodies(Request request, List<Message> messages) {
    for (Message message : messages) {
      if (message instanceof OversizedMessage last) {
        request.arg("").arg(last.digest()).arg(last.score());
      } else {
        request.arg(message.body());
      }
    }
  }

  /** Storing the placeholder instead of the message would lose the message. */
  static BrokerException cannotBeStored() {
    return new BrokerException("A message over 16 MiB cannot be taken out of Redis.");
  }

  @Override
  public byte[] body() {
    return MessageLimits.oversizedBody();
  }

  @Override
  public Map<String, String> properties() {
    return score.isEmpty() ? Map.of() : Map.of("score", score);
  }

  @Override
  public byte[] metadata() {
    throw cannotBeStored();
  }

  @Override
  public boolean copyable() {
    return false;
  }
}
