package dev.turnout.common;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Blocking work that runs on another thread, one run at a time, and can run again after any
 * failure. A {@link Scheduler} starts it, or its owner does when it needs a fresh result.
 */
public final class BackgroundTask {
  /** How long a task must go without failing to count as recovered. An idle run proves nothing. */
  private static final Duration RECOVERED_AFTER = Duration.ofSeconds(15);

  /** Limits the warnings of a task that fails with a different message each time. */
  private static final Duration WARN_EVERY = Duration.ofMinutes(1);

  private final Logger log;
  private final String name;
  private final Executor threads;
  private final Semaphore turns;
  private final Stopwatch sinceFailed = new Stopwatch();
  private final Stopwatch sinceWarned = new Stopwatch();
  private @Nullable String warnedOf;
  private volatile boolean running;

  /**
   * @param name completes "The ... failed" in the log
   * @param turns limits how many of the tasks that share it run at once
   */
  public BackgroundTask(String name, Executor threads, Semaphore turns) {
    this(LoggerFactory.getLogger(BackgroundTask.class), name, threads, turns);
  }

  BackgroundTask(Logger log, String name, Executor threads, Semaphore turns) {
    this.log = log;
    this.name = name;
    this.threads = threads;
    this.turns = turns;
  }

  /** False from a start until that run has ended, including its wait for a turn. */
  public boolean isIdle() {
    return !running;
  }

  /** Starts a run. Call it only while the task is idle, and from one thread at a time. */
  public void start(Runnable work) {
    start(work, () -> {});
  }

  /** {@code afterwards} runs however the run ends, even if it gets no thread. */
  void start(Runnable work, Runnable afterwards) {
    running = true;
    try {
      threads.execute(() -> run(work, afterwards));
    } catch (RuntimeException | Error noThread) {
      running = false;
      afterwards.run();
      failed(noThread);
    }
  }

  private void run(Runnable work, Runnable afterwards) {
    turns.acquireUninterruptibly();
    try {
      work.run();
      succeeded();
    } catch (RuntimeException | Error e) {
      failed(e);
    } finally {
      turns.release();
      running = false;
      afterwards.run();
    }
  }

  private void succeeded() {
    if (warnedOf != null && sinceFailed.isOver(RECOVERED_AFTER)) {
      warnedOf = null;
      sinceWarned.reset();
      log.info("The {} works again", name);
    }
  }

  private void failed(Throwable failure) {
    sinceFailed.start();
    // Turnout's own exceptions carry a sentence for the user. Any other needs its type as well.
    boolean own = failure.getClass().getName().startsWith("dev.turnout.");
    String why = own ? String.valueOf(failure.getMessage()) : failure.toString();
    if (!why.equals(warnedOf) && sinceWarned.lap(WARN_EVERY)) {
      warnedOf = why;
      log.warn("The {} failed, and will run again: {}", name, why);
      log.debug("The cause", failure);
    }
  }
}
