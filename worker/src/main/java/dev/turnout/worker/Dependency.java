package dev.turnout.worker;

import static java.util.Objects.requireNonNull;

import dev.failsafe.CircuitBreaker;
import dev.failsafe.CircuitBreakerOpenException;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.FailsafeExecutor;
import dev.turnout.common.DaemonThreads;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A downstream service behind a circuit breaker and a timeout. Make one for each service, and share
 * it between jobs. It does not make a call inert: put one that changes anything inside {@link
 * JobContext#effect}.
 */
public final class Dependency {
  private static final Logger LOG = LoggerFactory.getLogger(Dependency.class);

  private static final ExecutorService CALLERS =
      Context.taskWrapping(Executors.newCachedThreadPool(DaemonThreads.named("turnout-call")));

  private final String name;
  private final Duration timeout;
  private final FailsafeExecutor<Object> guarded;

  /** Opens after 5 failures in a row, and tries one call every 10 seconds. */
  public Dependency(String name, Duration timeout) {
    this(name, timeout, 5, Duration.ofSeconds(10));
  }

  /**
   * @param failures how many in a row open the breaker. A {@link PermanentFailure} is an answer
   *     from a working service, and does not count
   * @param pause how long it stays open before one trial call, whose success closes it
   */
  public Dependency(String name, Duration timeout, int failures, Duration pause) {
    this.name = name;
    this.timeout = timeout;
    CircuitBreaker<Object> breaker =
        CircuitBreaker.builder()
            .handleIf((Throwable failure) -> !(failure instanceof PermanentFailure))
            .withFailureThreshold(failures)
            .withSuccessThreshold(1)
            .withDelay(pause)
            .onOpen(event -> LOG.warn("Calls to {} fail, and are paused.", name))
            .onClose(event -> LOG.info("Calls to {} work again.", name))
            .build();
    guarded = Failsafe.with(breaker);
  }

  /**
   * Calls on another thread, so that the timeout also holds for a socket that ignores interrupts.
   *
   * @throws Unavailable without calling, while the breaker is open
   */
  public <T> T call(Callable<T> call) throws Exception {
    try {
      return guarded.get(() -> withinTimeout(call));
    } catch (CircuitBreakerOpenException e) {
      throw new Unavailable("The breaker of " + name + " is open.", e);
    } catch (FailsafeException e) {
      throw e.getCause() instanceof Exception checked ? checked : e;
    }
  }

  private <T> T withinTimeout(Callable<T> call) throws Throwable {
    Future<T> answer = CALLERS.submit(CurrentJob.carriedInto(call));
    try {
      return answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw requireNonNull(e.getCause());
    } catch (TimeoutException e) {
      throw new TimeoutException(name + " did not answer in " + timeout.toMillis() + " ms.");
    } finally {
      answer.cancel(true);
    }
  }

  public void run(JobContext.Action call) throws Exception {
    call(
        () -> {
          call.run();
          return true;
        });
  }
}
