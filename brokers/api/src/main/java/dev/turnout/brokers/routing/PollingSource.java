package dev.turnout.brokers.routing;

import dev.turnout.connections.Options;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A source for brokers where reading leaves a message in its queue until it is moved, so there is
 * no lease to renew. One batch is open at a time, or two if the subclass {@linkplain #readAhead
 * reads ahead}.
 */
public abstract class PollingSource implements Source {
  /** Far longer than most workers' own timeout: a job taken from a live worker runs twice. */
  public static final Duration RETRY_AFTER = Duration.ofHours(1);

  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(1).toNanos();
  private static final long LONGEST_REST_NANOS = Duration.ofSeconds(1).toNanos();

  /** Limits all idle routes together to about 400 polls a second. */
  private static final long TURN_NANOS = Duration.ofSeconds(1).toNanos() / 400;

  private static final AtomicInteger WAITING = new AtomicInteger();

  /** A batch that reports its progress, which decides when the source polls next. */
  public interface PolledBatch extends Batch {
    boolean isSettled();

    /** False when every message stayed where it was, so the next poll may find the same ones. */
    boolean changedAnything();
  }

  private final long pollNanos;
  private @Nullable PolledBatch open;
  private @Nullable PolledBatch ahead;
  private boolean stopped;
  private long nextPoll = System.nanoTime();
  private long pauseNanos;

  /**
   * @param poll the longest pause between two polls that find nothing
   */
  protected PollingSource(Duration poll) {
    pollNanos = poll.toNanos();
  }

  /** Reads {@code retry_after}: how long a worker may hold a job before it counts as abandoned. */
  public static Duration retryAfter(Options options) {
    return positive(options, "retry_after", RETRY_AFTER);
  }

  public static Duration poll(Options options, Duration usual) {
    return positive(options, "poll", usual);
  }

  private static Duration positive(Options options, String key, Duration usual) {
    Duration value = options.duration(key).orElse(usual);
    if (value.toMillis() <= 0) {
      throw options.wrong(key, "must be longer than zero");
    }
    return value;
  }

  /** Reads the messages that are waiting now; null if there are none. */
  protected abstract @Nullable PolledBatch readBatch();

  /** Reads the messages behind a batch that is still being moved; null if that is not possible. */
  protected @Nullable PolledBatch readAhead() {
    return null;
  }

  @Override
  public final @Nullable Batch fetch(Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    while (open != null) {
      if (!open.isSettled()) {
        if (ahead != null || stopped) {
          return null;
        }
        ahead = readAhead();
        return ahead;
      }
      if (open.changedAnything()) {
        pauseNanos = 0;
      } else {
        pause(0);
      }
      open = ahead;
      ahead = null;
    }
    while (!stopped && !Thread.currentThread().isInterrupted()) {
      long start = System.nanoTime();
      if (start - nextPoll >= 0) {
        open = readBatch();
        if (open != null) {
          return open;
        }
        pause(System.nanoTime() - start);
      }
      long now = System.nanoTime();
      if (now - deadline >= 0) {
        break;
      }
      WAITING.incrementAndGet();
      LockSupport.parkNanos(Math.min(deadline - now, nextPoll - now));
      WAITING.decrementAndGet();
    }
    return null;
  }

  /** Backs off to {@code poll} while idle, and longer after a slow read to spare the server. */
  private void pause(long readNanos) {
    long longest = Math.max(pollNanos, WAITING.get() * TURN_NANOS);
    pauseNanos = Math.min(longest, Math.max(FIRST_PAUSE_NANOS, pauseNanos * 2));
    long rest = Math.min(4 * readNanos, LONGEST_REST_NANOS);
    nextPoll = System.nanoTime() + Math.max(pauseNanos, rest);
  }

  @Override
  public final void hold() {
    // Nothing is leased, so nothing needs keeping alive.
  }

  @Override
  public final void stop() {
    stopped = true;
  }
}
