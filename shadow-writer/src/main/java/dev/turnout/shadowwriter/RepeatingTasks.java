package dev.turnout.shadowwriter;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.DaemonThreads;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats blocking tasks. Each run has its own thread, so a stuck one delays no other. */
public final class RepeatingTasks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RepeatingTasks.class);
  private static final Duration FINISH_WITHIN = Duration.ofSeconds(1);

  /** How long a task must go without failing to count as recovered. An idle run proves nothing. */
  private static final Duration RECOVERED_AFTER = Duration.ofSeconds(15);

  private record Failed(@Nullable String why, long at) {}

  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("chore"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("chore-timer"));

  /** Runs the task now, and again a pause after each run. A repeated failure is logged once. */
  public void every(Duration pause, String name, Runnable task) {
    after(Duration.ZERO, () -> repeat(pause, name, task, null));
  }

  private void repeat(Duration pause, String name, Runnable task, @Nullable Failed lastFailure) {
    Failed failure = attempt(name, task, lastFailure);
    after(pause, () -> repeat(pause, name, task, failure));
  }

  private static @Nullable Failed attempt(String name, Runnable task, @Nullable Failed last) {
    try {
      task.run();
      if (last != null && System.nanoTime() - last.at() < RECOVERED_AFTER.toNanos()) {
        return last;
      }
      if (last != null) {
        LOG.info("The {} works again", name);
      }
      return null;
    } catch (RuntimeException | VirtualMachineError e) {
      boolean expected = e instanceof StoreException || e instanceof BrokerException;
      String failure = expected ? e.getMessage() : e.toString();
      if (last == null || !Objects.equals(failure, last.why())) {
        LOG.warn("The {} failed, and will run again: {}", name, failure);
        LOG.debug("The cause", e);
      }
      return new Failed(failure, System.nanoTime());
    }
  }

  private synchronized void after(Duration pause, Runnable work) {
    if (!timer.isShutdown()) {
      var unused =
          timer.schedule(() -> threads.execute(work), pause.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  /** Waits a second at most, since every task can be cut short without harm. */
  @Override
  public void close() {
    synchronized (this) {
      timer.shutdownNow();
    }
    threads.shutdown();
    try {
      var unused = threads.awaitTermination(FINISH_WITHIN.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
