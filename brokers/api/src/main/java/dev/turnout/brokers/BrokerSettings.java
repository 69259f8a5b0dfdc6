package dev.turnout.brokers;

import dev.turnout.messages.Message;
import java.util.List;

/** One route's broker settings. Use a record, as reloads compare them; print no secret. */
public interface BrokerSettings {
  /** Does no I/O; the broker connects when it is first used. */
  Broker open();

  /** Two routes have the same namespace exactly when equal queue names mean the same queue. */
  String namespace();

  Capabilities capabilities();

  /** The queues that workers create beside a queue for its waiting retries. Does no I/O. */
  default List<String> retryQueues(QueueRef queue) {
    return List.of();
  }

  /** For {@code explain}: a plain message as this broker would deliver it. Does no I/O. */
  default Message asDelivered(Message plain) {
    return plain;
  }
}
