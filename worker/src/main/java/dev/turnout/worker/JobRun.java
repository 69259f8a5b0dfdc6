package dev.turnout.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.capture.NotComparable;
import dev.turnout.common.Backoff;
import dev.turnout.common.Causes;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.formats.HorizonJob;
import dev.turnout.worker.database.JobIdentity;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.database.ShadowLocks;
import dev.turnout.worker.effects.CallFailure;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.Expiry;
import dev.turnout.worker.scheduling.JobDisposition;
import dev.turnout.worker.settings.WorkerConfig;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One attempt, from its payload to its outcome, and the decision on what becomes of its job. */
final class JobRun {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER);

  /** A shadow gives way to other sessions' locks for about a minute. */
  private static final Backoff GIVING_WAY =
      new Backoff(Duration.ofMillis(5), Duration.ofMillis(500), 1);

  private static final int MOST_REPEATS = 250;

  /** Each of these held up live jobs. The later ones are for a JVM that was only busy. */
  private static final int MOST_LOCK_TIMEOUTS = 4;

  /** A rewound attempt calls no service, so it has nothing to wait for. */
  private static final Duration REWOUND_RETRY = Duration.ofMillis(20);

  /** {@code type} and {@code reason} are null for a success. */
  private record Ending(
      JobDisposition next,
      @Nullable String type,
      @Nullable String reason,
      @Nullable Throwable cause) {
    Outcome.Result result() {
      return type == null
          ? Outcome.Result.SUCCESS
          : next instanceof JobDisposition.Dead ? Outcome.Result.FAILED : Outcome.Result.RETRY;
    }
  }

  private static final Ending SUCCESS = new Ending(JobDisposition.DONE, null, null, null);

  private final JobRunner runner;
  private final WorkerConfig config;
  private final ClaimedJob claimed;
  private final @Nullable RegisteredHandler<?> handler;
  private final @Nullable JobIdentity identity;
  private final AttemptCapture capture;
  private final JobAttempt attempt;
  private final WorkerTelemetry.Recording recording;
  private final CompletableFuture<JobDisposition> disposition = new CompletableFuture<>();
  private final List<Future<?>> alarms = new CopyOnWriteArrayList<>();
  private final Stopwatch sinceLocking = new Stopwatch();
  private PayloadReader.@Nullable Payload payload;
  private String unreadable = "";
  private boolean duplicate;
  private volatile long classesBeforeLocking;
  private volatile boolean rewinding;
  private volatile boolean aborted;
  private boolean concluding;

  JobRun(JobRunner runner, ClaimedJob claimed) {
    this.runner = runner;
    this.claimed = claimed;
    config = runner.config;
    String type = claimed.job.type();
    String handlerName =
        type != null && runner.handlers.containsKey(type) ? type : RegisteredHandler.ANY;
    handler = runner.handlers.get(handlerName);
    String id = HorizonJob.ownId(claimed.job.id(), claimed.claim.message());
    if (id == null && claimed.claim.permanentId() != null) {
      id = config.spec().queue().name() + "/" + claimed.claim.permanentId();
    }
    identity = id == null ? null : JobIdentity.of(id, runner.name, type);
    capture = new AttemptCapture(runner.capture);
    attempt =
        new JobAttempt(
            claimed,
            identity,
            config.isShadow(),
            runner.database,
            capture,
            runner.client,
            this::locking);
    try {
      payload = runner.payloads.read(claimed.claim.message());
    } catch (IllegalArgumentException e) {
      unreadable = String.valueOf(e.getMessage());
    }
    recording =
        runner.telemetry.begin(
            claimed, handlerName, payload == null ? null : payload.traceparent());
  }

  boolean wasAborted() {
    return aborted;
  }

  JobDisposition run() {
    Duration limit =
        requireNonNullElse(handler == null ? null : handler.timeout(), config.timeout());
    alarm(limit, () -> timeOut(() -> timeout(limit)));
    CurrentJob current = new CurrentJob(attempt);
    Runnable leaveSpan = recording.enter();
    Ending ending;
    try (CurrentJob.Binding ignored = current.bind()) {
      ending = handleAndCommit(current, limit);
    } finally {
      attempt.finish();
      leaveSpan.run();
    }
    // Work after the commit may have begun the attempt's first transaction.
    Optional.ofNullable(attempt.begun()).ifPresent(JobTransaction::close);
    if (ending != null) {
      end(ending);
    }
    current.ended();
    return disposition.join();
  }

  /** Null when the attempt was aborted, which has reported its ending. */
  private @Nullable Ending handleAndCommit(CurrentJob current, Duration limit) {
    boolean done = false;
    Throwable failure = null;
    try {
      done = handle();
      if (done && config.isShadow()) {
        current.runAfterCommit();
      }
    } catch (Throwable e) {
      failure = e;
    }
    boolean inTime = conclude();
    if (!current.hasWorkAfterCommit()) {
      attempt.finish();
    }
    alarms.forEach(alarm -> alarm.cancel(false));
    Thread.interrupted();
    Ending ending = null;
    try (JobTransaction transaction = attempt.begun()) {
      if (inTime) {
        ending = ending(transaction, done && transaction != null ? complete(transaction) : failure);
        capture.ended(ending.result());
        if (done && ending.type() == null && !config.isShadow()) {
          current.committed(runner.timer, limit);
        }
      }
    } catch (RuntimeException e) {
      ending = inTime ? failed(e) : null;
    }
    return ending;
  }

  /** From here on nothing aborts the attempt, so it may commit. False if it has been aborted. */
  private synchronized boolean conclude() {
    concluding = true;
    return !aborted;
  }

  private synchronized boolean tryAbort() {
    if (concluding || !attempt.abort(runner.helpers)) {
      return false;
    }
    aborted = true;
    return true;
  }

  /** False when the handler did not run: the job had been done before, or cannot be rewound. */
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
    if (runner.crashes.shouldGiveUp(claimed)) {
      throw new JobRefusal(
          "TooManyDeliveries",
          "It keeps coming back without an outcome, as when it ends its worker's process.");
    }
    JobContext.Action work = handler.bind(payload, attempt);
    if (runner.database != null && identity == null && config.requireId()) {
      throw JobRunner.noId();
    }
    if (!(config.isShadow() ? rewind() : claim(payload.written()))) {
      return false;
    }
    // After the claim, so that a job which has been done is not reported as failed.
    if (claimed.isExpired()) {
      throw new JobRefusal(Expiry.ERROR_TYPE, Expiry.DETAIL);
    }
    work.run();
    return true;
  }

  private boolean claim(byte[] json) throws SQLException {
    if (runner.database == null || identity == null) {
      return true;
    }
    if (capture.isOn() && claimed.job.id() != null) {
      capture.mark(attempt.transaction(), claimed.job.id());
    }
    duplicate = !attempt.transaction().claim(identity, json);
    return !duplicate;
  }

  private boolean rewind() throws SQLException, InterruptedException {
    if (!capture.isOn()) {
      return true;
    }
    rewinding = true;
    JobTransaction transaction = attempt.transaction();
    boolean rewound =
        capture.prepare(
            transaction,
            requireNonNullElse(claimed.job.id(), ""),
            claimed.attempt() - claimed.excused());
    if (rewound) {
      transaction.whenReleased(locks().awaitTurn());
      rewound = capture.rewind(transaction);
    }
    // The handler is not to blame for a lock timeout if it gets too little of the time.
    if (rewound && sinceLocking.isOver(locks().limit().multipliedBy(3).dividedBy(4))) {
      throw new SQLTimeoutException("The rewind took too long.");
    }
    rewinding = false;
    recording.restartClock();
    return rewound;
  }

  private ShadowLocks locks() {
    return requireNonNull(runner.database).locks();
  }

  private @Nullable Throwable complete(JobTransaction transaction) {
    try {
      transaction.complete(capture::complete);
      return null;
    } catch (SQLException | RuntimeException e) {
      return e;
    }
  }

  private Ending ending(@Nullable JobTransaction transaction, @Nullable Throwable failure) {
    if (config.isShadow() && transaction != null && (rewinding || transaction.sawConflict())) {
      return gaveWay().orElseGet(() -> failure == null ? succeeded() : failed(failure));
    }
    // The server ends the session too, and in a busy JVM it can be first.
    if (config.isShadow()
        && transaction != null
        && failure != null
        && sinceLocking.isOver(locks().limit())) {
      return lockTimeout();
    }
    return failure == null ? succeeded() : failed(failure);
  }

  /** Empty once a shadow without capture has met locks for so long that it counts as a failure. */
  private Optional<Ending> gaveWay() {
    locks().conflicted();
    if (rewinding
        && sinceLocking.isOver(locks().limit().dividedBy(2))
        && claimed.rewoundSlowly() >= 2 * MOST_LOCK_TIMEOUTS) {
      capture.refuse(NotComparable.TOO_FAR_BEHIND);
      return Optional.of(SUCCESS);
    } else if (claimed.repeats() < MOST_REPEATS) {
      return Optional.of(
          new Ending(
              new JobDisposition.Repeat(GIVING_WAY.after(claimed.repeats() + 1)),
              null,
              null,
              null));
    } else if (!capture.isOn()) {
      return Optional.empty();
    }
    capture.refuse(NotComparable.LOCKED);
    return Optional.of(SUCCESS);
  }

  private Ending succeeded() {
    attempt.recorder().dropUnexplained();
    return SUCCESS;
  }

  private Ending failed(Throwable failure) {
    String type =
        failure instanceof JobRefusal refusal ? refusal.errorType() : failure.getClass().getName();
    String reason = failure.getMessage() == null ? type : type + ": " + failure.getMessage();
    Duration delay = config.backoff().after(claimed.attempt());
    JobDisposition next;
    if (Causes.find(failure, PermanentFailure.class).isPresent()) {
      next = new JobDisposition.Dead(reason);
    } else if (Causes.find(failure, Unavailable.class).isPresent()) {
      next = new JobDisposition.Again(delay, true);
    } else if (capture.isRewound()) {
      next = retryOrGiveUp(capture.usefulAttempts(), REWOUND_RETRY, reason);
    } else {
      Duration asked = Causes.find(failure, RetryLater.class).map(RetryLater::delay).orElse(delay);
      // Never sooner than the backoff, so that a delay of zero makes no hot loop.
      next = retryOrGiveUp(config.attempts(), asked.compareTo(delay) > 0 ? asked : delay, reason);
    }
    if (CallFailure.isDeliberate(failure)) {
      attempt.recorder().dropUnexplained();
    }
    boolean explained = failure instanceof JobRefusal || failure instanceof Unavailable;
    return new Ending(next, type, reason, explained ? null : failure);
  }

  private JobDisposition retryOrGiveUp(int attempts, Duration delay, String reason) {
    return claimed.attempt() - claimed.excused() >= Math.min(attempts, config.attempts())
        ? new JobDisposition.Dead(reason)
        : new JobDisposition.Again(delay, false);
  }

  private void alarm(Duration delay, Runnable action) {
    alarms.add(runner.timer.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS));
  }

  private void locking() {
    classesBeforeLocking = ShadowLocks.loadedClasses();
    sinceLocking.start();
    alarm(locks().limit(), () -> timeOut(this::lockTimeout));
  }

  private Ending lockTimeout() {
    if (locks().excuses(classesBeforeLocking)) {
      return new Ending(new JobDisposition.Repeat(config.backoff().after(1)), null, null, null);
    }
    return timeout(
        "LockTimeout",
        MOST_LOCK_TIMEOUTS,
        "The shadow held locks for over %d ms. On a database of its own, raise shadow_locks."
            .formatted(locks().limit().toMillis()));
  }

  private Ending timeout(Duration limit) {
    return timeout(
        "Timeout", config.attempts(), "The job ran for over " + limit.toMillis() + " ms.");
  }

  private Ending timeout(String type, int attempts, String sentence) {
    String reason = type + ": " + sentence;
    Duration delay = config.backoff().after(claimed.attempt());
    return new Ending(retryOrGiveUp(attempts, delay, reason), type, reason, null);
  }

  private void timeOut(Supplier<Ending> ending) {
    if (tryAbort()) {
      end((rewinding ? gaveWay() : Optional.<Ending>empty()).orElseGet(ending));
    }
  }

  void abort(String type, String reason, JobDisposition next) {
    if (tryAbort()) {
      end(new Ending(next, type, reason, null));
    }
  }

  private void end(Ending ending) {
    try {
      if (ending.next() instanceof JobDisposition.Repeat) {
        recording.discard();
        return;
      }
      Isolation isolation = runner.telemetry.isolation;
      isolation.run("Logging", () -> logFailure(ending));
      isolation.run(
          "Reporting an outcome",
          () ->
              recording.end(
                  ending.result(),
                  duplicate && ending.type() == null,
                  ending.type(),
                  attempt.reported(ending.result())));
    } finally {
      disposition.complete(ending.next());
    }
  }

  private void logFailure(Ending ending) {
    if (ending.reason() != null) {
      boolean dead = ending.next() instanceof JobDisposition.Dead;
      LOG.atLevel(dead ? Level.WARN : Level.INFO)
          .setCause(dead ? ending.cause() : null)
          .log(
              "Attempt {} at {} failed{}. {}",
              claimed.attempt(),
              printable(String.valueOf(claimed.messageId())),
              dead ? " for good" : "",
              printable(ending.reason()));
    }
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
