package dev.turnout.worker;

import dev.turnout.brokers.intake.Intake;
import dev.turnout.worker.settings.WorkerConfig;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker that has started. It keeps the JVM alive until it is closed or fails. */
public final class RunningWorker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningWorker.class);

  /** Time to give jobs back after the shutdown deadline. By default, both total under 30 s. */
  private static final Duration CLOSING = Duration.ofSeconds(8);

  private final JobDispatcher dispatcher;
  private final JobRunner runner;
  private final Duration closeWithin;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  RunningWorker(WorkerConfig config, Intake intake, JobRunner runner, WorkerTelemetry telemetry) {
    this.runner = runner;
    dispatcher = new JobDispatcher(config, intake, runner);
    closeWithin = config.shutdown().plus(CLOSING);
    telemetry.gauge("in.flight", dispatcher::running);
    telemetry.gauge("waiting", dispatcher::waiting);
    telemetry.gauge("overdue", runner::overdue);
    Thread thread = new Thread(() -> work(telemetry), "turnout-worker");
    thread.setDaemon(false);
    thread.start();
  }

  private void work(WorkerTelemetry telemetry) {
    try (telemetry;
        runner) {
      dispatcher.run();
    } catch (Throwable e) {
      LOG.error("The worker has stopped: {}", e.getMessage());
      stopped.completeExceptionally(e);
    }
    stopped.complete(null);
  }

  /** Whether it consumes, and no handler is ignoring its timeout. For a health check. */
  public boolean isHealthy() {
    return dispatcher.isConsuming() && runner.overdue() == 0;
  }

  public boolean hasStopped() {
    return stopped.isDone();
  }

  /** Returns once the worker has been closed, or throws what stopped it. */
  public void await() {
    try {
      stopped.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Stops fetching, lets running jobs finish until the deadline, and gives back all others. */
  @Override
  public void close() {
    dispatcher.stop();
    stopped
        .handle((result, failure) -> true)
        .completeOnTimeout(false, closeWithin.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
