package dev.turnout.worker;

import dev.turnout.common.DaemonThreads;
import dev.turnout.messages.PayloadReader;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.CrashRule;
import dev.turnout.worker.scheduling.JobDisposition;
import dev.turnout.worker.settings.WorkerConfig;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs attempts, each on its caller's thread, and holds what they share. Thread-safe. */
final class JobRunner implements AutoCloseable {

  final String name;
  final WorkerConfig config;
  final Map<String, RegisteredHandler<?>> handlers;
  final @Nullable JobDatabase database;
  final @Nullable RouteCapture capture;
  final Supplier<HttpClient> client;
  final WorkerTelemetry telemetry;
  final PayloadReader payloads;
  final CrashRule crashes;
  final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, DaemonThreads.named("turnout-timeouts"));
  final ExecutorService helpers =
      Executors.newCachedThreadPool(DaemonThreads.named("turnout-cancel"));
  private final Set<JobRun> runs = ConcurrentHashMap.newKeySet();

  JobRunner(
      String name,
      WorkerConfig config,
      Map<String, RegisteredHandler<?>> handlers,
      @Nullable JobDatabase database,
      WorkerTelemetry telemetry,
      Supplier<HttpClient> client) {
    this.name = name;
    this.config = config;
    this.handlers = handlers;
    this.database = database;
    this.telemetry = telemetry;
    this.client = client;
    capture =
        database == null || config.route() == null
            ? null
            : new RouteCapture(database.database(), config.route());
    payloads = new PayloadReader(config.layout(), /* withWrapper= */ false);
    crashes = new CrashRule(config.attempts());
    timer.setRemoveOnCancelPolicy(true);
  }

  static JobRefusal noId() {
    return new JobRefusal(
        "NoMessageId",
        "The message has no id, so a repeat could not be recognised; set `id` to where it has one.");
  }

  void markIfSuspect(ClaimedJob claimed) {
    crashes.markIfSuspect(claimed);
  }

  /** Returns only when the handler has, however long after its timeout that is. */
  JobDisposition run(ClaimedJob claimed) {
    JobRun run = new JobRun(this, claimed);
    runs.add(run);
    try {
      return run.run();
    } finally {
      runs.remove(run);
    }
  }

  /** Aborts every running attempt, to be retried later. Those that are committing go on. */
  void abandon() {
    for (JobRun run : runs) {
      run.abort(
          "Shutdown", "The worker stopped first.", new JobDisposition.Again(Duration.ZERO, true));
    }
  }

  /** How many handlers still run although their attempts have timed out. */
  int overdue() {
    return (int) runs.stream().filter(JobRun::wasAborted).count();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    helpers.shutdown();
    if (database != null) {
      database.close();
    }
  }
}
