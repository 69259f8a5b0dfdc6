package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Backoff;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Limits what failing receives cost one queue. SQS may count a failed call as a receive of every
 * message that it would have returned, and in the end moves those to the dead-letter queue. This
 * outlives a reader, since the router opens a new one after each failure. Thread-safe.
 */
public final class ReceiveFailures {
  private final Backoff pauses = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5), 0);
  private final Stopwatch paused = new Stopwatch();
  private Duration pause = Duration.ZERO;
  private @Nullable BrokerException last;
  private int most = BatchPacker.MOST_ENTRIES;

  /** How many messages to ask for: one after a failure. During a pause, throws that failure. */
  synchronized int allow(int wanted) {
    if (last != null && paused.isUnder(pause)) {
      throw last;
    }
    return Math.min(wanted, most);
  }

  /**
   * @param lasting whether every message will fail alike until an operator acts
   */
  synchronized void failed(BrokerException failure, boolean lasting) {
    most = 1;
    // Calls that ran side by side fail together, and count once.
    if (!paused.isUnder(pause)) {
      last = failure;
      pause = lasting ? Duration.ofNanos(pauses.nextNanos()) : Duration.ZERO;
      paused.start();
    }
  }

  /**
   * Only a message eases the caution, since an empty reply takes no decrypting. It does so by
   * steps, as other messages may be under a key that is still refused.
   */
  synchronized void received() {
    last = null;
    most = Math.min(most + 1, BatchPacker.MOST_ENTRIES);
    paused.reset();
    pauses.reset();
  }
}
