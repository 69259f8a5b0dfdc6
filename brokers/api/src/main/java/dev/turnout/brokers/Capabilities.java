package dev.turnout.brokers;

import java.time.Duration;

/**
 * What the rest of Turnout may rely on, for one route's broker.
 *
 * @param keepsKeyOrder the broker keeps each key's order by itself, among any number of routers.
 *     Routes on it are {@code ordered} by default
 * @param countsEveryConsumer a probe counts every consumer, even one that polls, so zero proves
 *     that none runs
 * @param drainedAfter how long a queue must look empty before it is, because its counts lag or
 *     leave out running messages
 */
public record Capabilities(
    boolean keepsKeyOrder, boolean countsEveryConsumer, Duration drainedAfter) {
  /** A broker that counts its messages exactly, and promises nothing about order or consumers. */
  public static final Capabilities EXACT_DEPTH = new Capabilities(false, false, Duration.ZERO);

  private static final Duration LONGEST_RETRY_PAUSE = Duration.ofMinutes(5);

  /** Whether a handover may pause the route until a retry with this delay is due. */
  public boolean waitsOut(Duration retryDelay) {
    return retryDelay.compareTo(LONGEST_RETRY_PAUSE) <= 0
        || retryDelay.compareTo(drainedAfter) <= 0;
  }
}
