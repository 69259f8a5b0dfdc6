package dev.turnout.brokers.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.messages.Message;

/** The role of a broker that moves messages. Each call opens a reader or writer of its own. */
public interface Transport {
  /** Starts consuming. Any queue of the route can be read, not only its source. */
  Source source(QueueRef queue);

  /**
   * Starts consuming a side's backlog, for reclaim: ready messages, delayed ones and expired
   * reservations. A send keeps the due time. Live reservations and dead letters are left alone.
   *
   * @throws BrokerException also when the consumers must be stopped first, saying so
   */
  Source backlog(QueueRef queue);

  /** Opens a sink, which shares no connection, buffer or transaction with any source. */
  Sink sink(QueueRef queue);

  /**
   * Like {@link #sink}, for a live queue: messages go out whole, as originals and not as copies.
   */
  Sink liveSink(QueueRef queue);

  /** Rebuilds a message from its stored {@link Message#body} and {@link Message#metadata}. */
  Message restore(byte[] body, byte[] metadata);
}
