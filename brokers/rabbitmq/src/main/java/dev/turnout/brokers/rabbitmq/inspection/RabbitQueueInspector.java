package dev.turnout.brokers.rabbitmq.inspection;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.internal.AmqpClientCheck;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads queues' counts and declarations. It never publishes, so an alarm does not block it. Calls
 * fail with a {@link BrokerException}, in which {@link CloseReply#in} finds the broker's reply.
 */
public final class RabbitQueueInspector implements AutoCloseable {
  private static final int MEASURE_TRIES = 3;

  private final RabbitSettings settings;

  /** Cached, because each discovery leaves refused declarations in the broker's log. */
  private final Map<String, QueueDeclaration> declarations = new ConcurrentHashMap<>();

  private final QuorumEmptyCheck emptyCheck;
  private @Nullable RabbitConnection connection;

  public RabbitQueueInspector(RabbitSettings settings) {
    this.settings = settings;
    emptyCheck = new QuorumEmptyCheck(settings);
  }

  public synchronized RabbitConnection connection() {
    if (connection == null || !connection.isOpen()) {
      // Every route, command and worker connects here first.
      AmqpClientCheck.verify();
      declarations.clear();
      connection = RabbitConnector.open(settings, "monitor");
    }
    return connection;
  }

  /** The ready messages and consumers of a queue that exists. */
  public AMQP.Queue.DeclareOk count(String queue) {
    try {
      return connection().call(channel -> channel.queueDeclarePassive(queue));
    } catch (IOException e) {
      declarations.remove(queue);
      throw failure(queue, e);
    }
  }

  /** Asks again when a quorum queue may have answered "empty" only because it was slow. */
  public QueueStateEstimator.Counts measure(String queue) {
    for (int tries = 1; ; tries++) {
      long asked = System.nanoTime();
      AMQP.Queue.DeclareOk answer = count(queue);
      QueueStateEstimator.Counts counts =
          new QueueStateEstimator.Counts(
              Integer.toUnsignedLong(answer.getMessageCount()),
              answer.getConsumerCount(),
              asked,
              System.nanoTime());
      if (tries == MEASURE_TRIES || !counts.mayHaveTimedOut()) {
        return counts;
      }
    }
  }

  /**
   * Whether an answer of "no messages, no consumers" can be believed.
   *
   * @param mayTake whether the check may take a message and return it
   */
  public boolean confirmsEmpty(String queue, boolean mayTake) {
    QueueDeclaration known = declarations.get(queue);
    QueueDeclaration declaration = known == null ? declaration(queue) : known;
    if (!declaration.mayBeQuorum()) {
      return true;
    }
    // Under a tight delivery limit, taking a message that has just arrived could drop it.
    return (mayTake && !deliveryLimit(queue, declaration).isTight())
        ? emptyCheck.confirms(queue)
        : emptyCheck.confirmsMajority();
  }

  public QueueDeclaration declaration(String queue) {
    count(queue);
    QueueDeclaration declaration = declarations.get(queue);
    if (declaration == null) {
      List<String> queues = settings.topology().all().stream().map(QueueRef::name).toList();
      try {
        declaration = QueueDeclaration.discover(connection(), queue, queues);
      } catch (IOException e) {
        throw failure(queue, e);
      }
      declarations.put(queue, declaration);
    }
    return declaration;
  }

  /** Whether a policy, which AMQP does not show, may delay its retries for an unknown time. */
  public boolean hidesRetryDelay(QueueDeclaration declaration) {
    return settings.delayedRetryMax() == null
        && declaration.leavesRetryDelayOpen()
        && connection().canDelayRetries();
  }

  /** Null when the queue does not exist. */
  public @Nullable QueueDeclaration find(String queue) {
    try {
      return declaration(queue);
    } catch (BrokerException e) {
      if (CloseReply.in(e).isMissing()) {
        return null;
      }
      throw e;
    }
  }

  private BrokerException failure(String queue, IOException cause) {
    if (CloseReply.in(cause).isForbidden()) {
      // The broker's own words ask for configure, although any one permission will do.
      return BrokerException.denied(
          "This user may not look at queue %s; grant read on it with `rabbitmqctl set_permissions`."
              .formatted(queue),
          cause);
    }
    return CloseReply.in(cause).isMissing()
        ? BrokerException.missingQueue(settings.missing(queue), cause)
        : RabbitErrors.during("look at queue " + queue, cause);
  }

  /** Answers from the cache, without asking the broker. */
  public boolean knowsAsClassic(String queue) {
    return declarations.getOrDefault(queue, QueueDeclaration.UNKNOWN).isClassic();
  }

  public DeliveryLimit deliveryLimit(String queue, QueueDeclaration declaration) {
    boolean source = queue.equals(settings.topology().source().name());
    return DeliveryLimit.of(
        declaration, connection().serverMajorVersion(), source ? settings.deliveryLimit() : null);
  }

  @Override
  public synchronized void close() {
    emptyCheck.close();
    if (connection != null) {
      connection.close();
    }
  }
}
