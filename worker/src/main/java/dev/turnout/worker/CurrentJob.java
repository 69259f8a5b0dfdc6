package dev.turnout.worker;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The attempt that a thread is working for, in a handler or in its {@link Dependency} call. It is
 * for integrations with frameworks, whose connections and clients are not handed a {@link
 * JobContext}. Thread-safe.
 */
public final class CurrentJob {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER);
  private static final ThreadLocal<@Nullable CurrentJob> CURRENT = new ThreadLocal<>();

  /** Closing it frees the thread from the job. */
  interface Binding extends AutoCloseable {
    @Override
    void close();
  }

  private final JobAttempt context;
  private final Map<Class<?>, Object> state = new ConcurrentHashMap<>();
  private final Queue<JobContext.Action> afterCommit = new ConcurrentLinkedQueue<>();
  private final Queue<JobContext.Action> afterFailure = new ConcurrentLinkedQueue<>();
  private volatile boolean committed;
  private @Nullable Thread interruptible;

  CurrentJob(JobAttempt context) {
    this.context = context;
  }

  /** Empty on a thread that is not running a job. */
  public static Optional<CurrentJob> get() {
    return Optional.ofNullable(CURRENT.get());
  }

  public JobContext context() {
    return context;
  }

  /** The attempt's one object of that type, which is made on first use. */
  public <T> T state(Class<T> type, Supplier<T> initial) {
    return type.cast(state.computeIfAbsent(type, missing -> initial.get()));
  }

  /**
   * Runs the action once the job has committed, or in a shadow once its handler has returned. Its
   * effects are reported with the job's. If it fails, that is logged, and the job stays done.
   */
  public void afterCommit(JobContext.Action action) {
    afterCommit.add(action);
  }

  /** Runs the action if the attempt fails, once its transaction is over and outside the job. */
  public void afterFailure(JobContext.Action action) {
    afterFailure.add(action);
  }

  /**
   * For a handler's last step, if that cannot be undone. Throws if the job could not commit now.
   * Otherwise neither its timeout nor a shutdown stops the attempt any more.
   */
  public void prepareToCommit() throws SQLException {
    context.prepareToCommit();
  }

  /** Whether the job has committed, after which its connection cannot be used. */
  public boolean isCommitted() {
    return committed;
  }

  Binding bind() {
    CURRENT.set(this);
    return CURRENT::remove;
  }

  /** The same call, which belongs to this thread's job on whichever thread it runs. */
  static <T> Callable<T> carriedInto(Callable<T> call) {
    CurrentJob job = CURRENT.get();
    if (job == null) {
      return call;
    }
    return () -> {
      try (Binding ignored = job.bind()) {
        return call.call();
      }
    };
  }

  boolean hasWorkAfterCommit() {
    return !afterCommit.isEmpty();
  }

  /** Runs the work that waited for a live job's commit, and interrupts it at the limit. */
  void committed(ScheduledExecutorService timer, Duration limit) {
    committed = true;
    if (!hasWorkAfterCommit()) {
      afterFailure.clear();
      return;
    }
    setInterruptible(Thread.currentThread());
    Future<?> alarm =
        timer.isShutdown()
            ? null
            : timer.schedule(this::interrupt, limit.toNanos(), TimeUnit.NANOSECONDS);
    runAfterCommit();
    if (alarm != null) {
      alarm.cancel(false);
    }
    setInterruptible(null);
    Thread.interrupted();
  }

  void runAfterCommit() {
    runAll(afterCommit);
    afterFailure.clear();
  }

  /** Runs what waits for a failure, unless the attempt has succeeded. */
  void ended() {
    runAll(afterFailure);
  }

  private static void runAll(Queue<JobContext.Action> actions) {
    for (JobContext.Action next = actions.poll(); next != null; next = actions.poll()) {
      try {
        next.run();
      } catch (Throwable e) {
        LOG.warn("Work after a job's transaction failed, and is not repeated.", e);
      }
    }
  }

  private synchronized void setInterruptible(@Nullable Thread thread) {
    interruptible = thread;
  }

  private synchronized void interrupt() {
    if (interruptible != null) {
      interruptible.interrupt();
    }
  }
}
