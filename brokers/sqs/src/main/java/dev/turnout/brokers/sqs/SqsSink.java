package dev.turnout.brokers.sqs;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Send;
import dev.turnout.brokers.SendLog;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Sink;
import dev.turnout.messages.Message;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Sends to one queue over connections of its own. */
final class SqsSink implements Sink {
  private static final int MOST_CALLS = 32;

  private final QueueRef queue;
  private final boolean live;
  private final boolean shadow;
  private final Clients clients;
  private final Sender sender;
  private final ShadowTag tag;
  private CompletableFuture<List<SendResult>> last = CompletableFuture.completedFuture(List.of());

  SqsSink(SqsSettings settings, QueueRef queue, boolean live, Function<QueueRef, SendLog> logs) {
    this.live = live;
    this.queue = queue;
    shadow = settings.topology().isShadow(queue.name());
    clients = new Clients(settings);
    sender = new Sender(clients, logs, MOST_CALLS);
    tag = new ShadowTag(clients.general(), queue);
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    List<Send> sends =
        messages.stream()
            .map(message -> live ? message : copyOf(message))
            .map(
                message ->
                    new Send(message, queue, shadow ? Marking.asShadows(message, queue) : null))
            .toList();
    if (shadow && sends.stream().anyMatch(send -> send.revision() == null)) {
      try {
        tag.write();
      } catch (BrokerException e) {
        SendResult refused = new SendResult.Refused(String.valueOf(e.getMessage()));
        return CompletableFuture.completedFuture(Collections.nCopies(sends.size(), refused));
      }
    }
    if (!QueueNames.isFifo(queue)) {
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
