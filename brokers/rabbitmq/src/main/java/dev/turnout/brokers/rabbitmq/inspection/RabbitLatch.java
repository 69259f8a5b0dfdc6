package dev.turnout.brokers.rabbitmq.inspection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.BuiltinExchangeType;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latch in an argument of an unused exchange. Unlike a message, that is on every node,
 * can be written under a resource alarm, and is not hidden from others while one client reads it.
 *
 * <p>To read it, this declares the exchange with the last value seen. That succeeds until the value
 * changes, and the broker's refusal then gives the new one.
 */
public final class RabbitLatch implements LatchSlot {
  /** The one argument that the broker compares. It names an exchange, which need not exist. */
  private static final String ARGUMENT = "alternate-exchange";

  private static final String PREFIX = "turnout.";
  private static final Pattern CURRENT =
      Pattern.compile("but current is the value 'turnout\\.([a-z0-9.]+)'");

  /** The room for the exchange's and the virtual host's names in a 255-byte refusal. */
  private static final int MOST_NAME_BYTES = 72;

  private static final int WRITE_TRIES = 10;

  private final RabbitQueueInspector inspector;
  private final String exchange;
  private final boolean readable;
  private @Nullable String known;

  public RabbitLatch(RabbitQueueInspector inspector, String virtualHost, String queue) {
    this.inspector = inspector;
    String stem = PREFIX + "latch.";
    String digest = UUID.nameUUIDFromBytes(queue.getBytes(UTF_8)).toString().substring(0, 13);
    exchange = stem + (fits(virtualHost + stem + queue) ? queue : digest);
    readable = fits(virtualHost + exchange);
  }

  private static boolean fits(String names) {
    return names.getBytes(UTF_8).length <= MOST_NAME_BYTES;
  }

  @Override
  public synchronized @Nullable String read() {
    if (known == null || refusal(known) != null) {
      String refusal = refusal(null);
      known = refusal == null ? null : valueIn(refusal);
    }
    return known;
  }

  private String valueIn(String refusal) {
    Matcher current = CURRENT.matcher(refusal);
    if (!current.find()) {
      throw unreadable();
    }
    return current.group(1);
  }

  /** Loops, since a reader may declare the old exchange again just after it is deleted. */
  @Override
  public synchronized void write(String text) {
    for (int tries = 0; refusal(text) != null; tries++) {
      if (tries == WRITE_TRIES) {
        throw new BrokerException("Other clients keep declaring exchange " + exchange + ".");
      }
      if (tries == 0) {
        // A login that may delete the exchange but not declare it would erase the latch.
        checkArgument();
      }
      attempt(channel -> channel.exchangeDelete(exchange));
    }
    known = text;
  }

  @Override
  public void check() {
    // No exchange can be made with this argument, and the permission is checked first.
    declare(Map.of(ARGUMENT, 0));
    checkArgument();
    if (!readable) {
      throw unreadable();
    }
  }

  /** Removing a binding that does not exist takes the same permissions as the argument does. */
  private void checkArgument() {
    attempt(channel -> channel.exchangeUnbind(PREFIX + "held", exchange, ""));
  }

  private @Nullable String refusal(@Nullable String text) {
    return declare(text == null ? Map.of() : Map.of(ARGUMENT, PREFIX + text));
  }

  private @Nullable String declare(Map<String, Object> arguments) {
    return attempt(
        channel ->
            channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, true, false, arguments));
  }

  /** Null when it succeeds; otherwise how the exchange differs, or that it is missing. */
  private @Nullable String attempt(RabbitConnection.ChannelCall<Object> call) {
    try {
      inspector.connection().call(call);
      return null;
    } catch (IOException e) {
      CloseReply reply = CloseReply.in(e);
      if (reply.isPreconditionFailure() || reply.isMissing()) {
        return reply.detail();
      }
      throw reply.isForbidden()
          ? BrokerException.denied(
              "This user may not use exchange %s; grant configure, write and read on ^turnout\\. with `rabbitmqctl set_permissions`."
                  .formatted(exchange),
              e)
          : RabbitErrors.during("use exchange " + exchange, e);
    }
  }

  private BrokerException unreadable() {
    return BrokerException.denied(
        "Exchange %s cannot be read: Turnout did not declare it, or the virtual host's name is over 45 bytes."
            .formatted(exchange),
        null);
  }
}
