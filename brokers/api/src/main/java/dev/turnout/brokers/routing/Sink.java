package dev.turnout.brokers.routing;

import dev.turnout.brokers.ShadowMark;
import dev.turnout.messages.Message;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends new messages to one queue, outside any source's batch. One thread calls it. */
public interface Sink extends AutoCloseable {
  /**
   * Sends copies of this broker's messages, or plain messages, in order. A copy loses whatever
   * would lead its consumer back to production, such as {@code reply_to}. Everything sent to the
   * route's shadow queue is covered by a {@link ShadowMark}.
   *
   * @return one result per message, within a bounded time. It never fails
   */
  CompletableFuture<List<SendResult>> send(List<Message> messages);

  @Override
  void close();
}
