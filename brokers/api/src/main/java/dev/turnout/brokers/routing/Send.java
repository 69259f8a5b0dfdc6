package dev.turnout.brokers.routing;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import org.jspecify.annotations.Nullable;

/**
 * One of a batch's own messages, and where it goes.
 *
 * @param revision changes to make to the message as it is sent. The router sets this only for a
 *     {@link Broker#backlog}'s messages
 */
public record Send(Message message, QueueRef destination, @Nullable MessageEdit revision) {
  public Send(Message message, QueueRef destination) {
    this(message, destination, null);
  }
}
