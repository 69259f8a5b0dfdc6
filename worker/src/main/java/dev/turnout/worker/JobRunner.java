package dev.turnout.worker;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Causes;
import dev.turnout.common.DaemonThreads;
import dev.turnout.messages.PayloadReader;
import dev.turnout.worker.database.JobIdentity;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.effects.CallFailure;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.CrashRule;
import dev.turnout.worker.scheduling.JobDisposition;
import dev.turnout.worker.settings.WorkerConfig;
import io.opentelemetry.context.Scope;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Runs attempts, each on its caller's thread, and decides how each ends. Thread-safe. */
final class JobRunner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER);

  private final String name;
  private final WorkerConfig config;
  private final Map<String, RegisteredHandler<?>> handlers;
  private final @Nullable JobDatabase database;
  private final WorkerTelemetry telemetry;
  private final PayloadReader payloads;
  private final CrashRule crashes;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, DaemonThreads.named("turnout-timeouts"));
  private final ExecutorService helpers =
      Executors.newCachedThreadPool(DaemonThreads.named("turnout-cancel"));
  private final Set<Run> runs = ConcurrentHashMap.newKeySet();

  JobRunner(
      String name,
      WorkerConfig config,
      Map<String, RegisteredHandler<?>> handlers,
      @Nullable JobDatabase database,
      WorkerTelemetry telemetry) {
    this.name = name;
    this.config = config;
    this.handlers = handlers;
    this.database = database;
    this.telemetry = telemetry;
    payloads = new PayloadReader(config.layout().format());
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
    Run run = new Run(claimed);
    runs.add(run);
    try {
      return run.run();
    } finally {
      runs.remove(run);
    }
  }

  /** Aborts every running attempt, to be retried later. Those that are committing go on. */
  void abandon() {
    for (Run run : runs) {
      run.abort(
          "Shutdown", "The worker stopped first.", new JobDisposition.Again(Duration.ZERO, true));
    }
  }

  /** How many handlers still run although their attempts have timed out. */
  int overdue() {
    return (int) runs.stream().filter(run -> run.aborted).count();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    helpers.shutdown();
    if (database != null) {
      database.close();
    }
  }

  private @Nullable JobIdentity identity(ClaimedJob claimed) {
    String id = claimed.job.id();
    if (id == null && claimed.claim.permanentId() != null) {
      id = config.spec().queue().name() + "/" + claimed.claim.permanentId();
    }
    return id == null ? null : JobIdentity.of(id, name, claimed.job.type());
  }

  private JobDisposition retryOrGiveUp(ClaimedJob claimed, Duration delay, String reason) {
    return claimed.attempt() - claimed.excused() >= config.attempts()
        ? new JobDisposition.Dead(reason)
        : new JobDisposition.Again(delay, false);
  }

  /** One attempt, from its payload to its outcome. */
  private final class Run {
    private final ClaimedJob claimed;
    private final String handlerName;
    private final @Nullable RegisteredHandler<?> handler;
    private final @Nullable JobIdentity identity;
    private final JobAttempt attempt;
    private final WorkerTelemetry.Recording recording;
    private final CompletableFuture<JobDisposition> disposition = new CompletableFuture<>();
    private PayloadReader.@Nullable Payload payload;
    private String unreadable = "";
    private volatile boolean aborted;

    Run(ClaimedJob claimed) {
      this.claimed = claimed;
      String type = claimed.job.type();
      handlerName = type != null && handlers.containsKey(type) ? type : RegisteredHandler.ANY;
      handler = handlers.get(handlerName);
      identity = identity(claimed);
      attempt = new JobAttempt(claimed, identity, config.isShadow(), database);
      try {
        payload = payloads.read(claimed.claim.message());
      } catch (IllegalArgumentException e) {
        unreadable = String.valueOf(e.getMessage());
      }
      recording =
          telemetry.begin(claimed, handlerName, payload == null ? null : payload.traceparent());
    }

    JobDisposition run() {
      Duration limit =
          requireNonNullElse(handler == null ? null : handler.timeout(), config.timeout());
      Future<?> alarm = timer.schedule(() -> timeOut(limit), limit.toNanos(), TimeUnit.NANOSECONDS);
      boolean done = false;
      Throwable failure = null;
      try (Scope ignored = recording.span().makeCurrent()) {
        done = handle();
      } catch (Throwable e) {
        failure = e;
      }
      boolean inTime = attempt.finish();
      alarm.cancel(false);
      Thread.interrupted();
      try (JobTransaction transaction = attempt.begun()) {
        if (inTime && done && transaction != null) {
          transaction.complete();
        }
      } catch (SQLException | RuntimeException e) {
        failure = e;
      }
      if (inTime && failure != null) {
        fail(failure);
      } else if (inTime) {
        attempt.recorder().dropUnexplained();
        recording.end(Outcome.Result.SUCCESS, !done, null, attempt.recorder());
        disposition.complete(JobDisposition.DONE);
      }
      return disposition.join();
    }

    /** False when the job had been done before. */
    private boolean handle() throws Exception {
      if (payload == null) {
        throw PayloadBinder.malformed(unreadable);
      }
      if (handler == null) {
        throw new JobRefusal(
            "NoHandler",
            claimed.job.type() == null
                ? "The message has no job type; set `type` to where it has one."
                : "No handler takes " + claimed.job.type() + ".");
      }
      if (crashes.shouldGiveUp(claimed)) {
        throw new JobRefusal(
            "TooManyDeliveries",
            "It keeps coming back without an outcome, as when it ends its worker's process.");
      }
      JobContext.Action work = handler.bind(payload.json(), attempt);
      if (database != null && identity == null && config.requireId()) {
        throw noId();
      }
      if (database != null
          && identity != null
          && !config.isShadow()
          && !attempt.transaction().claim(identity, payload.json())) {
        return false;
      }
      work.run();
      return true;
    }

    private void fail(Throwable failure) {
      String type =
          failure instanceof JobRefusal refusal
              ? refusal.errorType()
              : failure.getClass().getName();
      String reason = failure.getMessage() == null ? type : type + ": " + failure.getMessage();
      Duration delay = config.backoff().after(claimed.attempt());
      JobDisposition next;
      if (Causes.find(failure, PermanentFailure.class).isPresent()) {
        next = new JobDisposition.Dead(reason);
      } else if (Causes.find(failure, Unavailable.class).isPresent()) {
        next = new JobDisposition.Again(delay, true);
      } else {
        Duration asked =
            Causes.find(failure, RetryLater.class).map(RetryLater::delay).orElse(delay);
        // Never sooner than the backoff, so that a delay of zero makes no hot loop.
        next = retryOrGiveUp(claimed, asked.compareTo(delay) > 0 ? asked : delay, reason);
      }
      if (CallFailure.isDeliberate(failure)) {
        attempt.recorder().dropUnexplained();
      }
      boolean explained = failure instanceof JobRefusal || failure instanceof Unavailable;
      end(type, reason, next, explained ? null : failure);
    }

    private void timeOut(Duration limit) {
      String reason = "Timeout: The job ran for over " + limit.toMillis() + " ms.";
      abort(
          "Timeout",
          reason,
          retryOrGiveUp(claimed, config.backoff().after(claimed.attempt()), reason));
    }

    void abort(String type, String reason, JobDisposition next) {
      if (attempt.abort(helpers)) {
        aborted = true;
        end(type, reason, next, null);
      }
    }

    private void end(String type, String reason, JobDisposition next, @Nullable Throwable cause) {
      try {
        boolean dead = next instanceof JobDisposition.Dead;
        LOG.atLevel(dead ? Level.WARN : Level.INFO)
            .setCause(dead ? cause : null)
            .log(
                "Attempt {} at {} failed{}. {}",
                claimed.attempt(),
                printable(String.valueOf(claimed.messageId())),
                dead ? " for good" : "",
                printable(reason));
        recording.end(
            dead ? Outcome.Result.FAILED : Outcome.Result.RETRY, false, type, attempt.recorder());
      } finally {
        disposition.complete(next);
      }
    }
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
