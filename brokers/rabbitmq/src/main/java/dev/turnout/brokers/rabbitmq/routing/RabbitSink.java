package dev.turnout.brokers.rabbitmq.routing;

import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.ConfirmingPublisher;
import dev.turnout.brokers.rabbitmq.client.Publication;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.messages.Message;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Sends copies and new messages to one queue. */
public record RabbitSink(
    RabbitSettings settings, String queue, boolean live, ConfirmingPublisher publisher)
    implements Sink {

  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    String stall = publisher.stall();
    if (stall != null) {
      return CompletableFuture.completedFuture(
          Collections.nCopies(messages.size(), new SendResult.Refused(stall)));
    }
    List<Publication> all = messages.stream().map(this::publication).toList();
    publisher.write(all);
    return publisher.results(all);
  }

  private Publication publication(Message message) {
    try {
      boolean shadow = settings.topology().isShadow(queue);
      RabbitMessage own = RabbitMessage.of(message, queue);
      Publication whole =
          Publication.of(
              shadow ? own.withHeaders(Map.of(ShadowMark.HEADER, queue)) : own, queue, settings);
      return live ? whole : whole.asCopy();
    } catch (IllegalArgumentException e) {
      String reason = "AMQP cannot carry the message: " + e.getMessage() + ".";
      return Publication.ended(queue, new SendResult.Unfit(reason));
    }
  }

  @Override
  public void close() {
    publisher.close();
  }
}
