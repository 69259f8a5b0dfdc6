package dev.turnout.brokers;

import dev.turnout.messages.Message;
import java.time.Duration;

/** One route's broker settings. Use a record, as reloads compare them; print no secret. */
public interface BrokerSettings {
  /** Does no I/O; the broker connects when it is first used. */
  Broker open();

  /** Two routes have the same namespace exactly when equal queue names mean the same queue. */
  String namespace();

  /** The default of the route's {@code ordered}. */
  default boolean ordered() {
    return false;
  }

  /** Whether a probe counts every consumer, even one that polls, so that zero proves absence. */
  default boolean countsEveryConsumer() {
    return false;
  }

  /** How long a queue must stay empty before {@link Broker#drained} reports it as drained. */
  default Duration drainedAfter() {
    return Duration.ZERO;
  }

  /** For {@code explain}: a plain message as this broker would deliver it. Does no I/O. */
  default Message asDelivered(Message plain) {
    return plain;
  }
}
