package dev.turnout.brokers.sqs.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.sqs.SqsSettings;
import dev.turnout.brokers.sqs.client.ShadowTag;
import dev.turnout.brokers.sqs.client.SqsClients;
import dev.turnout.brokers.sqs.client.SqsMessage;
import dev.turnout.brokers.sqs.client.SqsQueueInspector;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.brokers.sqs.client.SqsSender;
import dev.turnout.brokers.sqs.deadletters.SqsMarks;
import dev.turnout.messages.Message;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Sends to one queue over connections of its own. */
public final class SqsSink implements Sink {
  private static final int MOST_CALLS = 32;

  private final QueueRef queue;
  private final boolean live;
  private final boolean shadow;
  private final SqsClients clients;
  private final SqsSender sender;
  private final ShadowTag tag;
  private CompletableFuture<List<SendResult>> last = CompletableFuture.completedFuture(List.of());

  public SqsSink(
      SqsSettings settings,
      QueueRef queue,
      boolean live,
      Function<QueueRef, QueueAgeEstimator> ages) {
    this.live = live;
    this.queue = queue;
    shadow = settings.topology().isShadow(queue.name());
    clients = new SqsClients(settings);
    sender = new SqsSender(clients, ages, MOST_CALLS);
    tag = new ShadowTag(new SqsQueueInspector(clients.general()), queue);
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    List<Send> sends =
        messages.stream()
            .map(message -> live ? message : copyOf(message))
            .map(
                message ->
                    new Send(
                        message, queue, shadow ? SqsMarks.shadowRevision(message, queue) : null))
            .toList();
    if (shadow && sends.stream().anyMatch(send -> send.revision() == null)) {
      try {
        tag.write();
      } catch (BrokerException e) {
        SendResult refused = new SendResult.Refused(String.valueOf(e.getMessage()));
        return CompletableFuture.completedFuture(Collections.nCopies(sends.size(), refused));
      }
    }
    if (!SqsQueueNames.isFifo(queue)) {
      return sender.send(sends);
    }
    last = last.thenCompose(earlier -> sender.send(sends));
    return last.copy();
  }

  private static Message copyOf(Message message) {
    return message instanceof SqsMessage own ? own.withoutReplyAddress() : message;
  }

  @Override
  public void close() {
    sender.close();
    clients.close();
  }
}
