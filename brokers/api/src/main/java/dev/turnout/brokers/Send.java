package dev.turnout.brokers;

import dev.turnout.messages.Message;
import dev.turnout.messages.Revision;
import org.jspecify.annotations.Nullable;

/**
 * One of a batch's own messages, and where it goes.
 *
 * @param revision what changes in it on the way. The router revises only a {@link Broker#backlog}'s
 *     messages
 */
public record Send(Message message, QueueRef destination, @Nullable Revision revision) {
  public Send(Message message, QueueRef destination) {
    this(message, destination, null);
  }
}
