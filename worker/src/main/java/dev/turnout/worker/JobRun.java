package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.messages.Message;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.formats.HorizonJob;
import dev.turnout.worker.database.JobIdentity;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.effects.CallFailure;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.Expiry;
import dev.turnout.worker.scheduling.JobDisposition;
import dev.turnout.worker.settings.WorkerConfig;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one attempt, from its payload to its outcome, within its time limits. */
final class JobRun {
  private final JobRunner runner;
  private final WorkerConfig config;
  private final ClaimedJob claimed;
  private final @Nullable RegisteredHandler<?> handler;
  private final @Nullable JobIdentity identity;
  private final AttemptCapture capture;
  private final RetryRule retries;

  /** Null unless this is a shadow with a database. */
  private final @Nullable ShadowTurn turn;

  private final JobAttempt attempt;
  private final WorkerTelemetry.Recording recording;
  private final CompletableFuture<JobDisposition> disposition = new CompletableFuture<>();
  private final List<Future<?>> alarms = new CopyOnWriteArrayList<>();
  private PayloadReader.@Nullable Payload payload;
  private String unreadable = "";
  private boolean duplicate;
  private volatile boolean aborted;
  private boolean concluding;

  JobRun(JobRunner runner, ClaimedJob claimed) {
    this.runner = runner;
    this.claimed = claimed;
    config = runner.config;
    String type = claimed.job.type();
    Message message = claimed.claim.message();
    // A header may give a tombstone the type of its key's other records, whose handler needs data.
    String wanted = message.isTombstone() ? Tombstone.TYPE : type;
    String handlerName =
        wanted != null && runner.handlers.containsKey(wanted) ? wanted : RegisteredHandler.ANY;
    handler = runner.handlers.get(handlerName);
    String id = HorizonJob.ownId(claimed.job.id(), message);
    if (id == null && claimed.claim.permanentId() != null) {
      id = config.spec().queue().name() + "/" + claimed.claim.permanentId();
    }
    identity = id == null ? null : JobIdentity.of(id, runner.name, type);
    capture = new AttemptCapture(runner.capture);
    retries = new RetryRule(config, claimed, capture);
    turn =
        config.isShadow() && runner.database != null
            ? new ShadowTurn(runner.database.locks(), claimed, capture, retries)
            : null;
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
      payload =
          message.isTombstone() && handlerName.equals(Tombstone.TYPE)
              ? tombstone(message)
              : runner.payloads.read(message);
    } catch (IllegalArgumentException e) {
      unreadable = String.valueOf(e.getMessage());
    }
    recording =
        runner.telemetry.begin(
            claimed, handlerName, payload == null ? null : payload.traceparent());
  }

  private PayloadReader.Payload tombstone(Message message) {
    byte[] key = message.recordKey();
    Tombstone tombstone =
        new Tombstone(
            runner.payloads.deletedKey(message),
            key == null ? null : Base64.getEncoder().encodeToString(key));
    byte[] json = PayloadBinder.JSON.valueToTree(tombstone).toString().getBytes(UTF_8);
    return new PayloadReader.Payload(json, json, json, runner.payloads.read(message).traceparent());
  }

  boolean wasAborted() {
    return aborted;
  }

  JobDisposition run() {
    Duration limit =
        requireNonNullElse(handler == null ? null : handler.timeout(), config.timeout());
    alarm(limit, () -> timeOut(() -> retries.timedOut(limit)));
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
      String type = claimed.claim.message().isTombstone() ? Tombstone.TYPE : claimed.job.type();
      throw new JobRefusal(
          "NoHandler",
          type == null
              ? "The message has no job type; set `type` to where it has one."
              : "No handler takes " + type + ".");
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
    if (turn == null || !capture.isOn()) {
      return true;
    }
    boolean rewound = turn.rewind(attempt);
    recording.restartClock();
    return rewound;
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
    Optional<Ending> byLocks =
        turn == null || transaction == null
            ? Optional.empty()
            : turn.ending(transaction, failure != null);
    return byLocks.orElseGet(() -> failure == null ? succeeded() : failed(failure));
  }

  private Ending succeeded() {
    attempt.recorder().dropUnexplained();
    return Ending.SUCCESS;
  }

  private Ending failed(Throwable failure) {
    if (CallFailure.isDeliberate(failure)) {
      attempt.recorder().dropUnexplained();
    }
    return retries.failed(failure);
  }

  private void alarm(Duration delay, Runnable action) {
    alarms.add(runner.timer.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS));
  }

  private void locking() {
    ShadowTurn own = requireNonNull(turn);
    alarm(own.beginLocking(), () -> timeOut(own::lockTimeout));
  }

  private void timeOut(Supplier<Ending> ending) {
    if (tryAbort()) {
      end(Optional.ofNullable(turn).flatMap(ShadowTurn::endingOfRewind).orElseGet(ending));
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
      isolation.run("Logging", () -> ending.logFailure(claimed));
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
}
