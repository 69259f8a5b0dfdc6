package dev.turnout.brokers.rabbitmq.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.inspection.QueueTemplate;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.DaemonThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Publishes with confirms, on a connection and a thread of its own. Under a resource alarm the
 * broker stops reading from a connection that publishes, and that must not block acks or callers.
 */
public final class ConfirmingPublisher implements AutoCloseable {
  private final RabbitSettings settings;
  private final String purpose;
  private final Function<String, QueueAgeEstimator> ages;
  private final ExecutorService writer;
  private final AtomicInteger waitingWrites = new AtomicInteger();
  private volatile @Nullable Session session;
  private volatile CompletableFuture<?> overdue = CompletableFuture.completedFuture(null);

  private record Session(
      RabbitConnection connection, PublishLimits limits, Map<String, ConfirmChannel> channels) {}

  public ConfirmingPublisher(
      RabbitSettings settings, String purpose, Function<String, QueueAgeEstimator> ages) {
    this.settings = settings;
    this.purpose = purpose;
    this.ages = ages;
    writer = Executors.newSingleThreadExecutor(DaemonThreads.named("turnout " + purpose));
  }

  /** Connects now, so that the first message does not wait for it. Call it before any write. */
  public void connect() {
    session();
  }

  /** Starts these publications, in order. */
  public void write(List<Publication> messages) {
    waitingWrites.incrementAndGet();
    try {
      var unused =
          CompletableFuture.runAsync(() -> publish(messages), writer)
              .exceptionally(
                  error -> {
                    String reason = RabbitErrors.sentence("send to RabbitMQ", error);
                    messages.forEach(
                        each -> each.result().complete(new SendResult.Unknown(reason)));
                    return null;
                  });
    } catch (RejectedExecutionException e) {
      refuse(messages, "The connection to RabbitMQ was closed.");
    }
  }

  /** Completes with the results once all have arrived or the confirm timeout has passed. */
  public CompletableFuture<List<SendResult>> results(List<Publication> messages) {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(
            messages.stream().map(Publication::result).toArray(CompletableFuture<?>[]::new));
    return all.copy()
        .orTimeout(settings.confirmTimeout().toMillis(), TimeUnit.MILLISECONDS)
        .handle(
            (done, timeout) -> {
              if (timeout == null) {
                return messages.stream().map(message -> message.result().join()).toList();
              }
              overdue = all;
              SendResult late = giveUpOn(messages);
              return messages.stream().map(message -> message.result().getNow(late)).toList();
            });
  }

  /** Why the broker is taking no messages, so that more would pile up in memory; else null. */
  public @Nullable String stall() {
    Session current = session;
    String alarm = current == null ? null : current.connection().alarm();
    return alarm != null || overdue.isDone() ? alarm : "RabbitMQ is not taking messages.";
  }

  /** Drops the timed-out channels, except under an alarm, after which the confirms still come. */
  private SendResult giveUpOn(List<Publication> messages) {
    Session current = session;
    String alarm = current == null ? null : current.connection().alarm();
    if (alarm != null) {
      return new SendResult.Unknown(alarm);
    }
    String reason = "RabbitMQ did not confirm the message in time.";
    for (Publication message : messages) {
      ConfirmChannel channel = current == null ? null : current.channels().get(message.queue());
      if (channel != null && channel.isOpen() && !message.result().isDone()) {
        channel.abandon(reason);
      }
    }
    return new SendResult.Unknown(reason);
  }

  private void publish(List<Publication> messages) {
    waitingWrites.decrementAndGet();
    Map<String, List<Publication>> byQueue = new LinkedHashMap<>();
    for (Publication message : messages) {
      if (!message.result().isDone()) {
        byQueue.computeIfAbsent(message.queue(), queue -> new ArrayList<>()).add(message);
      }
    }
    byQueue.forEach(this::publishTo);
    Session current = session;
    if (waitingWrites.get() == 0 && current != null) {
      try {
        current.connection().frameHandler().flush(null);
      } catch (IOException e) {
        current.connection().close(); // which ends every channel, and so every publication
      }
    }
  }

  private void publishTo(String queue, List<Publication> messages) {
    int written = 0;
    try {
      Session current = session();
      ConfirmChannel channel = channel(current, queue);
      for (Publication message : messages) {
        SendResult objection = current.limits().rejection(message);
        if (objection == null) {
          channel.publish(message);
        } else {
          message.result().complete(objection);
        }
        written++;
      }
    } catch (IOException | RuntimeException e) {
      refuse(
          messages.subList(written, messages.size()),
          RabbitErrors.sentence("send to queue " + queue, e));
    }
  }

  private ConfirmChannel channel(Session current, String queue) throws IOException {
    ConfirmChannel channel = current.channels().get(queue);
    if (channel != null) {
      channel.endIfStuck();
    }
    if (channel == null || !channel.isOpen()) {
      channel =
          new ConfirmChannel(current.connection(), queue, ages.apply(queue), current.limits());
      current.channels().put(queue, channel);
    }
    if (channel.needsBinding()) {
      QueueTemplate.bind(current.connection(), settings.exchangeFor(queue), queue);
      channel.markBound();
    }
    return channel;
  }

  private Session session() {
    Session current = session;
    if (current == null || !current.connection().isOpen()) {
      if (writer.isShutdown()) {
        throw new BrokerException("The connection to RabbitMQ was closed.");
      }
      RabbitConnection connection = RabbitConnector.open(settings, purpose);
      current = new Session(connection, new PublishLimits(connection), new ConcurrentHashMap<>());
      session = current;
      if (writer.isShutdown()) {
        connection.close();
      }
    }
    return current;
  }

  private static void refuse(List<Publication> unwritten, String reason) {
    unwritten.forEach(message -> message.result().complete(new SendResult.Refused(reason)));
  }

  @Override
  public void close() {
    writer.shutdown();
    Session current = session;
    if (current != null) {
      current.connection().close();
    }
  }
}
