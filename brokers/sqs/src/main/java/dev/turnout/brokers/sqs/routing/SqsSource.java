package dev.turnout.brokers.sqs.routing;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sqs.SqsSettings;
import dev.turnout.brokers.sqs.client.ReceiptHandleCalls;
import dev.turnout.brokers.sqs.client.ReceiveFailures;
import dev.turnout.brokers.sqs.client.SqsClients;
import dev.turnout.brokers.sqs.client.SqsReceiver;
import dev.turnout.brokers.sqs.client.SqsSender;
import dev.turnout.brokers.sqs.client.VisibilityLease;
import dev.turnout.brokers.sqs.client.VisibilityLeases;
import dev.turnout.messages.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a queue at least once: a message is deleted only after the caller settles its batch. */
public final class SqsSource implements Source {
  private static final int MOST_SENDS = 64;

  private final SqsClients clients;
  private final VisibilityLeases leases;
  private final SqsReceiver receiver;
  private final SqsSender sender;

  public SqsSource(
      SqsSettings settings,
      QueueRef queue,
      String url,
      SqsReceiver.ReadAhead readAhead,
      ReceiveFailures failures,
      Function<QueueRef, QueueAgeEstimator> ages) {
    clients = new SqsClients(settings);
    ReceiptHandleCalls receipts = new ReceiptHandleCalls(clients.general(), url);
    leases = new VisibilityLeases(receipts, queue, settings.visibility(), /* expiring= */ false);
    receiver = new SqsReceiver(leases, readAhead, failures);
    sender = new SqsSender(clients, ages, MOST_SENDS);
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    leases.startDueCalls();
    List<VisibilityLease> taken = receiver.take(wait);
    return taken.isEmpty() ? null : new SqsBatch(taken);
  }

  @Override
  public void hold() {
    receiver.hold();
    leases.startDueCalls();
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

  private final class SqsBatch implements Batch {
    private final List<VisibilityLease> taken;
    private final List<Message> messages;

    SqsBatch(List<VisibilityLease> taken) {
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
