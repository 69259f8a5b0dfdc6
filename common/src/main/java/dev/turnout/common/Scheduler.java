package dev.turnout.common;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/**
 * Repeats {@link BackgroundTask}s. A task has a thread only while it runs, so an idle one costs
 * none and a stuck one delays no other. Thread-safe.
 */
public final class Scheduler implements AutoCloseable {
  /** Limits the starts per round, so that not all routes open a store connection at once. */
  static final int MOST_STARTS = 8;

  private static final Duration FINISH_WITHIN = Duration.ofSeconds(1);

  private record Conditional(BackgroundTask task, BooleanSupplier due, Runnable work) {}

  private final Duration round;
  private final Deque<Conditional> conditionals = new ArrayDeque<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("task"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("task-timer"));

  public Scheduler() {
    this(Duration.ofMillis(100));
  }

  Scheduler(Duration round) {
    this.round = round;
  }

  /** Runs the work now, and again a pause after each run. */
  public void every(Duration pause, String name, Runnable work) {
    repeat(task(name), Duration.ZERO, pause, work);
  }

  /**
   * Runs the work whenever it is due.
   *
   * @param due is asked ten times a second, but never during a run. It must be cheap and do no I/O
   */
  public synchronized void whenDue(String name, BooleanSupplier due, Runnable work) {
    if (conditionals.isEmpty()) {
      repeat(task("search for due tasks"), round, round, this::startDue);
    }
    conditionals.add(new Conditional(task(name), due, work));
  }

  /** One round. The next goes on where this one stopped, so each task gets its turn. */
  synchronized void startDue() {
    int starts = MOST_STARTS;
    for (int unasked = conditionals.size(); unasked > 0 && starts > 0; unasked--) {
      Conditional next = conditionals.remove();
      conditionals.add(next);
      if (next.task().isIdle() && next.due().getAsBoolean()) {
        starts--;
        next.task().start(next.work());
      }
    }
  }

  private void repeat(BackgroundTask task, Duration delay, Duration pause, Runnable work) {
    Runnable start = () -> task.start(work, () -> repeat(task, pause, pause, work));
    unlessClosed(
        () -> {
          var unused = timer.schedule(start, delay.toNanos(), TimeUnit.NANOSECONDS);
        });
  }

  private BackgroundTask task(String name) {
    return new BackgroundTask(
        LoggerFactory.getLogger(getClass()),
        name,
        run -> unlessClosed(() -> threads.execute(run)),
        new Semaphore(1));
  }

  private synchronized void unlessClosed(Runnable submit) {
    if (!timer.isShutdown()) {
      submit.run();
    }
  }

  /** Waits a second at most, since every task can be cut short without harm. */
  @Override
  public void close() {
    synchronized (this) {
      timer.shutdownNow();
      threads.shutdown();
    }
    try {
      var unused = threads.awaitTermination(FINISH_WITHIN.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
