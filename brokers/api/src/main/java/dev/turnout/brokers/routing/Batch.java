package dev.turnout.brokers.routing;

import dev.turnout.messages.Message;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Messages taken from a source together. The caller sends each until it is confirmed or gone, or
 * keeps it safe elsewhere, and then settles the batch. Batches are settled in the order fetched.
 *
 * <p>A broker may confirm and then acknowledge (RabbitMQ), move a message in one step on {@code
 * send} (Redis, SQL), or stage the sends and commit them after {@code settle} (Kafka).
 */
public interface Batch {
  /** Never empty. */
  List<Message> messages();

  /**
   * Sends some of this batch's messages, keeping their order within each destination. It may be
   * called again for those that were not confirmed.
   *
   * @return one result per send, on any thread, within a bounded time. It fails only when the
   *     source itself is lost
   */
  CompletableFuture<List<SendResult>> send(List<Send> sends);

  /**
   * Removes all of the batch from the source, including messages that were never sent.
   *
   * @return true once consumers can see the confirmed sends, which is at once where a confirm is
   *     final; false if they were undone, and the source will deliver the batch again
   */
  CompletableFuture<Boolean> settle();

  /** Whether confirmed sends can still be undone until {@link #settle} gives true. */
  default boolean stagesSends() {
    return false;
  }
}
