package dev.turnout.brokers.routing;

import dev.turnout.brokers.Poller;
import dev.turnout.connections.Options;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source for brokers where reading leaves a message in its queue until it is moved, so there is
 * no lease to renew. One batch is open at a time, or two if the subclass {@linkplain #readAhead
 * reads ahead}.
 */
public abstract class PollingSource implements Source {
  /** Far longer than most workers' own timeout: a job taken from a live worker runs twice. */
  public static final Duration RETRY_AFTER = Duration.ofHours(1);

  /** A batch that reports its progress, which decides when the source polls next. */
  public interface PolledBatch extends Batch {
    boolean isSettled();

    /** False when every message stayed where it was, so the next poll may find the same ones. */
    boolean changedAnything();
  }

  private final Poller poller;
  private @Nullable PolledBatch open;
  private @Nullable PolledBatch ahead;
  private boolean stopped;

  /**
   * @param poll the longest pause between two polls that find nothing
   */
  protected PollingSource(Duration poll) {
    poller = Poller.forRoute(poll);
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
    while (open != null) {
      if (!open.isSettled()) {
        if (ahead != null || stopped) {
          return null;
        }
        ahead = readAhead();
        return ahead;
      }
      if (open.changedAnything()) {
        poller.reset();
      } else {
        poller.pause(0);
      }
      open = ahead;
      ahead = null;
    }
    if (!stopped && !Thread.currentThread().isInterrupted()) {
      open = poller.await(wait, this::hold, () -> Optional.ofNullable(readBatch())).orElse(null);
    }
    return open;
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
