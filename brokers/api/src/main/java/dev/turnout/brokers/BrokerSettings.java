package dev.turnout.brokers;

import dev.turnout.messages.Message;
import java.time.Duration;

/** One route's use of a broker. A record: reloads compare it. Its text form shows no secret. */
public interface BrokerSettings {
  /** Does no I/O; the broker connects when it is first used. */
  Broker open();

  /** Equal for two routes exactly when one queue name means one queue to both. */
  String namespace();

  /** The default of the route's {@code ordered}. */
  default boolean ordered() {
    return false;
  }

  /** Whether a probe that counts no consumer proves that there is none, not even one that polls. */
  default boolean countsEveryConsumer() {
    return false;
  }

  /** How long a queue must look empty before {@link Broker#drained} believes it. */
  default Duration drainedAfter() {
    return Duration.ZERO;
  }

  /** A plain message as it would read had this broker delivered it, without I/O. For explain. */
  default Message asDelivered(Message plain) {
    return plain;
  }
}
