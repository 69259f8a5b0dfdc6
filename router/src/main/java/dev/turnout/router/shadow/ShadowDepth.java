package dev.turnout.router.shadow;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the depth of the shadow queue. Between readings, and when the broker gives none, every
 * copy sent counts as still waiting. Only the lane's thread calls it.
 */
final class ShadowDepth {
  private static final Duration GAP = Duration.ofSeconds(1);
  private static final ThreadFactory THREADS = DaemonThreads.named("shadow-depth");

  private final Broker broker;
  private final QueueRef queue;
  private final Stopwatch sinceAsked = new Stopwatch();
  private @Nullable CompletableFuture<QueueState> reading;
  private long sentSinceAsked;
  private long depth;
  private boolean read;

  ShadowDepth(Broker broker, QueueRef queue) {
    this.broker = broker;
    this.queue = queue;
  }

  /** How many copies fit. Blocks only at first or near the limit, as the lane fills meanwhile. */
  long roomUnder(int limit) {
    take(false);
    boolean near = !read || depth >= limit / 2;
    // Read more often near the limit, so that a stale depth does not skip a fast shadow's copies.
    if (reading == null && !sinceAsked.isUnder(near ? GAP.dividedBy(10) : GAP)) {
      ask();
    }
    take(near);
    return Math.max(0, limit - depth);
  }

  /** Starts reading the depth in the background. */
  void ask() {
    sinceAsked.start();
    sentSinceAsked = 0;
    reading =
        CompletableFuture.supplyAsync(
                () -> broker.probe(queue), work -> THREADS.newThread(work).start())
            .exceptionally(failure -> new QueueState(null, null, null, null, null));
  }

  private void take(boolean wait) {
    if (reading != null && (wait || reading.isDone())) {
      QueueState state = reading.join();
      reading = null;
      read = true;
      if (state.ready() != null) {
        depth = state.ready() + Objects.requireNonNullElse(state.delayed(), 0L) + sentSinceAsked;
      }
    }
  }

  void sent(int copies) {
    depth += copies;
    sentSinceAsked += copies;
  }
}
