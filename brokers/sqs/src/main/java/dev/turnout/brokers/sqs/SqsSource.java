package dev.turnout.brokers.sqs;

import dev.turnout.brokers.Batch;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Send;
import dev.turnout.brokers.SendLog;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Source;
import dev.turnout.messages.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a queue at least once: a message is deleted only after the caller settles its batch. */
final class SqsSource implements Source {
  private static final int MOST_SENDS = 64;

  private final Clients clients;
  private final Leases leases;
  private final Receiver receiver;
  private final Sender sender;

  SqsSource(
      SqsSettings settings,
      QueueRef queue,
      String url,
      Receiver.Appetite appetite,
      Function<QueueRef, SendLog> logs) {
    clients = new Clients(settings);
    leases =
        new Leases(
            new Receipts(clients.general(), url),
            queue,
            settings.visibility(),
            /* expiring= */ false);
    receiver = new Receiver(clients.general(), queue, url, settings.visibility(), leases, appetite);
    sender = new Sender(clients, logs, MOST_SENDS);
    leases.onRoom(receiver::proceed);
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    leases.keepUp();
    List<Lease> taken = receiver.take(wait);
    return taken.isEmpty() ? null : new Received(taken);
  }

  @Override
  public void hold() {
    receiver.hold();
    leases.keepUp();
  }

  @Override
  public void stop() {
    receiver.stop();
  }

  @Override
  public void close() {
    receiver.close();
    sender.close();
    leases.close();
    clients.close();
  }

  private final class Received implements Batch {
    private final List<Lease> taken;
    private final List<Message> messages;

    Received(List<Lease> taken) {
      this.taken = taken;
      messages = taken.stream().<Message>map(lease -> lease.message).toList();
    }

    @Override
    public List<Message> messages() {
      return messages;
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Send> sends) {
      return sender.send(sends);
    }

    @Override
    public CompletableFuture<Boolean> settle() {
      leases.settle(taken);
      receiver.settled(taken);
      return CompletableFuture.completedFuture(true);
    }
  }
}
