package dev.turnout.brokers.rabbitmq.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.inspection.RabbitQueueInspector;
import dev.turnout.common.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/**
 * Tells whether an earlier reader may still hold messages of an ordered route's quorum source. The
 * queue goes on counting the consumers of a node that is down, long after it has requeued their
 * messages. So each router marks its connection with an exclusive queue, which the cluster deletes
 * when it drops that connection.
 */
public final class ReaderMarker {
  /** All nodes notice a dead one within a quarter of {@code net_ticktime} of each other. */
  private static final Duration NODES_AGREE_WITHIN = Duration.ofSeconds(15);

  private final RabbitQueueInspector inspector;
  private final String mark;
  private final Stopwatch unmarked = new Stopwatch();

  public ReaderMarker(RabbitQueueInspector inspector, String source) {
    this.inspector = inspector;
    String stem = "turnout.reader.";
    mark =
        stem
            + (AmqpProperty.isShort(stem + source)
                ? source
                : UUID.nameUUIDFromBytes(source.getBytes(UTF_8)));
  }

  /** Declares the marker queue without waiting. A refusal closes only an unused channel. */
  void mark(RabbitConnection connection) throws IOException {
    connection
        .channel()
        .queueDeclareNoWait(mark, false, true, false, Map.of(QueueDeclaration.TYPE, "classic"));
  }

  /**
   * @param consumers the source queue's consumer count
   */
  public boolean mayHold(int consumers) {
    CloseReply reply = askForMark();
    if (reply.isForbidden()) {
      return consumers > 0;
    }
    unmarked.runWhile(consumers > 0 && !reply.isLocked());
    if (reply.isLocked() || unmarked.isUnder(NODES_AGREE_WITHIN)) {
      return true;
    }
    unmarked.reset();
    return false;
  }

  /** Makes an invalid declaration, whose refusal shows whether the marker exists or is allowed. */
  private CloseReply askForMark() {
    try {
      inspector
          .connection()
          .call(channel -> channel.queueDeclare(mark, false, true, false, Map.of("x-expires", -1)));
      throw new BrokerException("RabbitMQ accepted a queue with a negative x-expires.");
    } catch (IOException e) {
      CloseReply reply = CloseReply.in(e);
      if (!reply.isAboutChannel()) {
        throw RabbitErrors.during("look at queue " + mark, e);
      }
      return reply;
    }
  }
}
