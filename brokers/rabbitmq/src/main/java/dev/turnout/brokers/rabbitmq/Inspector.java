package dev.turnout.brokers.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.QueueRef;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads queues' counts and declarations. It never publishes, so an alarm does not block it. */
final class Inspector implements AutoCloseable {
  private static final int MEASURE_TRIES = 3;

  private final RabbitSettings settings;

  /** Cached, because each discovery leaves refused declarations in the broker's log. */
  private final Map<String, Declaration> declarations = new ConcurrentHashMap<>();

  private final EmptyCheck emptyCheck;
  private @Nullable Link link;

  Inspector(RabbitSettings settings) {
    this.settings = settings;
    emptyCheck = new EmptyCheck(settings);
  }

  synchronized Link link() {
    if (link == null || !link.isOpen()) {
      declarations.clear();
      link = Dialer.dial(settings, "monitor");
    }
    return link;
  }

  /** The ready messages and consumers of a queue that exists. */
  AMQP.Queue.DeclareOk count(String queue) throws IOException {
    try {
      return link().call(channel -> channel.queueDeclarePassive(queue));
    } catch (IOException e) {
      declarations.remove(queue);
      throw e;
    }
  }

  /** Asks again when a quorum queue may have answered "empty" only because it was slow. */
  Gauge.Counts measure(String queue) throws IOException {
    for (int tries = 1; ; tries++) {
      long asked = System.nanoTime();
      AMQP.Queue.DeclareOk answer = count(queue);
      Gauge.Counts counts =
          new Gauge.Counts(
              Integer.toUnsignedLong(answer.getMessageCount()),
              answer.getConsumerCount(),
              asked,
              System.nanoTime());
      if (tries == MEASURE_TRIES || !counts.mayHaveTimedOut()) {
        return counts;
      }
    }
  }

  /** Whether an answer of "no messages, no consumers" can be believed. */
  boolean confirmsEmpty(String queue) {
    try {
      Declaration known = declarations.get(queue);
      Declaration declaration = known == null ? declaration(queue) : known;
      return !declaration.mayBeQuorum()
          // With so low a limit, the check could use up a new message's returns.
          || deliveryLimit(queue, declaration).isTight()
          || emptyCheck.confirms(queue);
    } catch (IOException e) {
      throw Failures.during("look at queue " + queue, e);
    }
  }

  Declaration declaration(String queue) throws IOException {
    count(queue);
    Declaration declaration = declarations.get(queue);
    if (declaration == null) {
      List<String> queues = settings.topology().all().stream().map(QueueRef::name).toList();
      declaration = Declaration.discover(link(), queue, queues);
      declarations.put(queue, declaration);
    }
    return declaration;
  }

  /** Null when the queue does not exist. */
  @Nullable Declaration find(String queue) throws IOException {
    try {
      return declaration(queue);
    } catch (IOException e) {
      if (Reply.in(e).isMissing()) {
        return null;
      }
      throw e;
    }
  }

  /** Answers from the cache, without asking the broker. */
  boolean knowsAsClassic(String queue) {
    return declarations.getOrDefault(queue, Declaration.UNKNOWN).isClassic();
  }

  DeliveryLimit deliveryLimit(String queue, Declaration declaration) {
    boolean source = queue.equals(settings.topology().source().name());
    return DeliveryLimit.of(
        declaration, link().serverMajorVersion(), source ? settings.deliveryLimit() : null);
  }

  @Override
  public synchronized void close() {
    emptyCheck.close();
    if (link != null) {
      link.close();
    }
  }
}
