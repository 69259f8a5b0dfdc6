package dev.turnout.rollout.control;

import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each route's tasks when they are due, each on its own thread, so that an idle route costs no
 * thread and a stuck one delays no other.
 */
public final class RouteTaskScheduler implements AutoCloseable {
  /** Limits the starts per round, so that not all routes open a store connection at once. */
  static final int MOST_STARTS = 8;

  private static final Logger LOG = LoggerFactory.getLogger(RouteTaskScheduler.class);
  private static final Duration WARN_EVERY = Duration.ofMinutes(1);
  private static final Duration FINISH_WITHIN = Duration.ofSeconds(1);

  private record Entry(String name, RouteTask duty, AtomicBoolean running, Stopwatch sinceWarned) {}

  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("duty"));
  private final Deque<Entry> entries = new ArrayDeque<>();

  public synchronized void add(String name, RouteTask task) {
    entries.add(new Entry(name, task, new AtomicBoolean(), new Stopwatch()));
  }

  /** Never blocks. The next call goes on where this one stopped, so each task gets its turn. */
  public synchronized void startSome() {
    int starts = threads.isShutdown() ? 0 : MOST_STARTS;
    for (int unasked = entries.size(); unasked > 0 && starts > 0; unasked--) {
      Entry entry = entries.remove();
      entries.add(entry);
      if (!entry.running().get() && entry.duty().isDue()) {
        starts--;
        entry.running().set(true);
        threads.execute(() -> run(entry));
      }
    }
  }

  private static void run(Entry entry) {
    try {
      entry.duty().run();
    } catch (RuntimeException | VirtualMachineError e) {
      if (entry.sinceWarned().lap(WARN_EVERY)) {
        LOG.warn("The {} failed, and will run again: {}", entry.name(), e.toString());
        LOG.debug("The cause", e);
      }
    } finally {
      entry.running().set(false);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      threads.shutdown();
    }
    try {
      var unused = threads.awaitTermination(FINISH_WITHIN.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
