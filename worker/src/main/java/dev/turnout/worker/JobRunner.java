package dev.turnout.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.Daemons;
import dev.turnout.messages.Payloads;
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
  private final Map<String, Registration<?>> handlers;
  private final @Nullable JobDatabase database;
  private final Telemetry telemetry;
  private final Payloads payloads;
  private final CrashRule crashes;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Daemons.named("turnout-timeouts"));
  private final ExecutorService helpers =
      Executors.newCachedThreadPool(Daemons.named("turnout-cancel"));
  private final Set<Run> runs = ConcurrentHashMap.newKeySet();

  JobRunner(
      String name,
      WorkerConfig config,
      Map<String, Registration<?>> handlers,
      @Nullable JobDatabase database,
      Telemetry telemetry) {
    this.name = name;
    this.config = config;
    this.handlers = handlers;
    this.database = database;
    this.telemetry = telemetry;
    payloads = new Payloads(config.layout().format());
    crashes = new CrashRule(config.attempts());
    timer.setRemoveOnCancelPolicy(true);
  }

  static Refusal noId() {
    return new Refusal(
        "NoMessageId",
        "The message has no id, so a repeat could not be recognised; set `id` to where it has one.");
  }

  boolean mustRunAlone(Held held) {
    return crashes.isSuspect(held.claim);
  }

  /** Returns only when the handler has, however long after its timeout that is. */
  Ending run(Held held) {
    Run run = new Run(held);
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
      run.cut("Shutdown", "The worker stopped first.", new Ending.Again(Duration.ZERO, true));
    }
  }

  /** How many handlers still run although their attempts have timed out. */
  int overdue() {
    return (int) runs.stream().filter(run -> run.wasCut).count();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    helpers.shutdown();
    if (database != null) {
      database.close();
    }
  }

  private @Nullable Identity identity(Held held) {
    String id = held.job.id();
    if (id == null && held.claim.permanentId() != null) {
      id = config.spec().queue().name() + "/" + held.claim.permanentId();
    }
    return id == null ? null : Identity.of(id, name, held.job.type());
  }

  private Ending retryOrGiveUp(Held held, Duration delay, String reason) {
    return held.attempt() - held.excused >= config.attempts()
        ? new Ending.Dead(reason)
        : new Ending.Again(delay, false);
  }

  /** One attempt, from its payload to its outcome. */
  private final class Run {
    private final Held held;
    private final String handlerName;
    private final @Nullable Registration<?> handler;
    private final @Nullable Identity identity;
    private final Attempt attempt;
    private final Telemetry.Watch watch;
    private final CompletableFuture<Ending> ending = new CompletableFuture<>();
    private Payloads.@Nullable Payload payload;
    private String unreadable = "";
    private volatile boolean wasCut;

    Run(Held held) {
      this.held = held;
      String type = held.job.type();
      handlerName = type != null && handlers.containsKey(type) ? type : Registration.ANY;
      handler = handlers.get(handlerName);
      identity = identity(held);
      attempt = new Attempt(held, identity, config.isShadow(), database);
      try {
        payload = payloads.read(held.claim.message());
      } catch (IllegalArgumentException e) {
        unreadable = String.valueOf(e.getMessage());
      }
      watch = telemetry.begin(held, handlerName, payload == null ? null : payload.traceparent());
    }

    Ending run() {
      Duration limit =
          requireNonNullElse(handler == null ? null : handler.timeout(), config.timeout());
      Future<?> alarm = timer.schedule(() -> timeOut(limit), limit.toNanos(), TimeUnit.NANOSECONDS);
      boolean done = false;
      Throwable failure = null;
      try (Scope ignored = watch.span().makeCurrent()) {
        done = handle();
      } catch (Throwable e) {
        failure = e;
      }
      boolean inTime = attempt.seal();
      alarm.cancel(false);
      Thread.interrupted();
      try (Transaction transaction = attempt.begun()) {
        if (inTime && done && transaction != null) {
          transaction.complete();
        }
      } catch (SQLException | RuntimeException e) {
        failure = e;
      }
      if (inTime && failure != null) {
        fail(failure);
      } else if (inTime) {
        attempt.deeds().dropUnexplained();
        watch.succeeded(!done, attempt.deeds());
        ending.complete(Ending.DONE);
      }
      return ending.join();
    }

    /** False when the job had been done before. */
    private boolean handle() throws Exception {
      if (payload == null) {
        throw Binder.malformed(unreadable);
      }
      if (handler == null) {
        throw new Refusal(
            "NoHandler",
            held.job.type() == null
                ? "The message has no job type; set `type` to where it has one."
                : "No handler takes " + held.job.type() + ".");
      }
      if (crashes.condemns(held)) {
        throw new Refusal(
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
          failure instanceof Refusal refusal ? refusal.errorType() : failure.getClass().getName();
      String reason = failure.getMessage() == null ? type : type + ": " + failure.getMessage();
      Duration delay = config.backoff().after(held.attempt());
      Ending next;
      if (Causes.find(failure, PermanentFailure.class) != null) {
        next = new Ending.Dead(reason);
      } else if (Causes.find(failure, Unavailable.class) != null) {
        next = new Ending.Again(delay, true);
      } else {
        RetryLater asked = Causes.find(failure, RetryLater.class);
        // Never sooner than the backoff, so that a delay of zero makes no hot loop.
        boolean longer = asked != null && asked.delay().compareTo(delay) > 0;
        next = retryOrGiveUp(held, longer ? requireNonNull(asked).delay() : delay, reason);
      }
      if (CallFailure.isDeliberate(failure)) {
        attempt.deeds().dropUnexplained();
      }
      boolean explained = failure instanceof Refusal || failure instanceof Unavailable;
      end(type, reason, next, explained ? null : failure);
    }

    private void timeOut(Duration limit) {
      String reason = "Timeout: The job ran for over " + limit.toMillis() + " ms.";
      cut("Timeout", reason, retryOrGiveUp(held, config.backoff().after(held.attempt()), reason));
    }

    void cut(String type, String reason, Ending next) {
      if (attempt.cut(helpers)) {
        wasCut = true;
        end(type, reason, next, null);
      }
    }

    private void end(String type, String reason, Ending next, @Nullable Throwable cause) {
      try {
        boolean dead = next instanceof Ending.Dead;
        LOG.atLevel(dead ? Level.WARN : Level.INFO)
            .setCause(dead ? cause : null)
            .log(
                "Attempt {} at {} failed{}. {}",
                held.attempt(),
                printable(String.valueOf(held.messageId())),
                dead ? " for good" : "",
                printable(reason));
        watch.failed(dead ? Outcome.Result.FAILED : Outcome.Result.RETRY, type, attempt.deeds());
      } finally {
        ending.complete(next);
      }
    }
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
