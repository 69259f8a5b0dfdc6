package dev.turnout.brokers.rabbitmq.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.Publication;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.common.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the workers that died during a job. A classic queue says only that a message has been
 * delivered before, and publishing it again with a count would let its key's later jobs pass.
 *
 * <p>So a redelivered job gets a queue of its own. While the job runs, its worker holds a message
 * with the next count unacknowledged, and others see that only if the worker dies. Thread-safe.
 */
final class RabbitCrashCounter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RabbitCrashCounter.class);
  private static final Duration CONFIRM_WAIT = Duration.ofSeconds(2);
  private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);
  private static final Map<String, Object> ARGUMENTS =
      Map.of(QueueDeclaration.TYPE, "classic", "x-expires", Duration.ofDays(1).toMillis());

  private interface Step<T> {
    T on(Channel channel) throws IOException, InterruptedException, TimeoutException;
  }

  private final RabbitSettings settings;
  private final String queue;
  private final Stopwatch sinceFailure = new Stopwatch();
  private volatile @Nullable RabbitConnection connection;
  private @Nullable Channel channel;
  private volatile boolean closed;

  RabbitCrashCounter(RabbitSettings settings, String queue) {
    this.settings = settings;
    this.queue = queue;
  }

  /** The crash count of one redelivered message. */
  final class CrashCount {
    private final String name;
    private volatile int crashes;
    private @Nullable Channel holder;
    private long tag;

    CrashCount(RabbitMessage message) {
      CRC32C body = new CRC32C();
      body.update(message.body());
      byte[] properties = message.without(Publication.DROPPED::contains).wireProperties().bytes();
      // Named like the wait queues, so that one permission covers both.
      name =
          "%s.retry.crashes.%08x%08x"
              .formatted(queue, body.getValue(), Arrays.hashCode(properties));
      crashes = attempt(this::read, 1);
    }

    /** At least one, since a crash may be what caused the redelivery. */
    int crashes() {
      return crashes;
    }

    private int read(Channel open) throws IOException {
      declare(open);
      GetResponse note = open.basicGet(name, /* autoAck= */ false);
      if (note == null) {
        return 1;
      }
      open.basicReject(note.getEnvelope().getDeliveryTag(), /* requeue= */ true);
      String count = new String(note.getBody(), UTF_8);
      return count.matches("\\d{1,9}") ? Integer.parseInt(count) : 1;
    }

    void hold() {
      attempt(
          open -> {
            declare(open);
            byte[] count = Integer.toString(crashes + 1).getBytes(UTF_8);
            open.queuePurge(name);
            open.basicPublish("", name, MessageProperties.MINIMAL_PERSISTENT_BASIC, count);
            open.waitForConfirmsOrDie(CONFIRM_WAIT.toMillis());
            GetResponse note = open.basicGet(name, /* autoAck= */ false);
            holder = note == null ? null : open;
            tag = note == null ? 0 : note.getEnvelope().getDeliveryTag();
            return true;
          },
          false);
    }

    /** Deletes the count once the handler has returned, so that a retry starts counting afresh. */
    void erase() {
      crashes = 1;
      attempt(
          open -> {
            if (open.equals(holder)) {
              open.basicAck(tag, /* multiple= */ false);
            }
            holder = null;
            open.queueDelete(name);
            return true;
          },
          false);
    }

    private void declare(Channel open) throws IOException {
      open.queueDeclare(
          name, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, ARGUMENTS);
    }
  }

  /** Returns the fallback on failure, so that jobs run even if crashes cannot be counted. */
  private synchronized <T> T attempt(Step<T> step, T otherwise) {
    if (closed || sinceFailure.isUnder(AFTER_FAILURE)) {
      return otherwise;
    }
    try {
      return step.on(connected());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException
        | TimeoutException
        | ShutdownSignalException
        | BrokerException
        | IllegalArgumentException e) {
      sinceFailure.start();
      LOG.warn(
          "{} Meanwhile a job that ends this process is not dead-lettered.",
          RabbitErrors.sentence("use the queues " + queue + ".retry.crashes.*", e));
    }
    return otherwise;
  }

  private Channel connected() throws IOException {
    if (channel == null || !channel.isOpen()) {
      disconnect();
      RabbitConnection fresh = RabbitConnector.open(settings, "worker crash notes");
      connection = fresh;
      channel = fresh.channel();
      channel.confirmSelect();
    }
    return channel;
  }

  private void disconnect() {
    RabbitConnection open = connection;
    if (open != null) {
      open.close();
    }
  }

  /** Not synchronized, because a call to an unresponsive broker may hold the lock. */
  @Override
  public void close() {
    closed = true;
    disconnect();
  }
}
