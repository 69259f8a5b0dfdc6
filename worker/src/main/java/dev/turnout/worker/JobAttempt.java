package dev.turnout.worker;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.worker.database.JobIdentity;
import dev.turnout.worker.database.JobRows;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.effects.CallFailure;
import dev.turnout.worker.effects.EffectRecorder;
import dev.turnout.worker.http.JobHttpClient;
import dev.turnout.worker.scheduling.ClaimedJob;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link JobContext} of one attempt. Its thread calls {@link #finish} and its timeout calls
 * {@link #abort}. Only the first call counts, so a job that has timed out never commits.
 */
final class JobAttempt implements JobContext {
  private final ClaimedJob claimed;
  private final @Nullable JobIdentity identity;
  private final boolean shadow;
  private final @Nullable JobDatabase database;
  private final Thread thread = Thread.currentThread();
  private final EffectRecorder recorder;
  private final AttemptCapture capture;
  private final Supplier<HttpClient> client;
  private final Runnable locking;
  private @Nullable JobTransaction transaction;
  private boolean over;
  private boolean committing;

  /** A shadow calls {@code locking} when its transaction is about to take its first lock. */
  JobAttempt(
      ClaimedJob claimed,
      @Nullable JobIdentity identity,
      boolean shadow,
      @Nullable JobDatabase database,
      AttemptCapture capture,
      Supplier<HttpClient> client,
      Runnable locking) {
    this.capture = capture;
    this.client = client;
    this.locking = locking;
    this.claimed = claimed;
    this.identity = identity;
    this.shadow = shadow;
    this.database = database;
    recorder = new EffectRecorder(shadow);
  }

  /** Ends the attempt from its own thread. False when it was aborted first. */
  synchronized boolean finish() {
    boolean first = !over;
    over = true;
    return first;
  }

  /** Ends the attempt from another thread, and interrupts it. False when it is too late. */
  synchronized boolean abort(Executor helpers) {
    if (committing || !finish()) {
      return false;
    }
    thread.interrupt();
    if (transaction != null) {
      helpers.execute(transaction::forceClose);
    }
    return true;
  }

  void prepareToCommit() throws SQLException {
    JobTransaction open = begun();
    if (open != null) {
      open.requireAbleToCommit();
    }
    synchronized (this) {
      requireRunning();
      committing = true;
    }
  }

  /** Null until the job has used its database. */
  synchronized @Nullable JobTransaction begun() {
    return transaction;
  }

  /** The fields of its outcome line that say what it did. */
  ObjectNode reported(Outcome.Result result) {
    return capture.reportIn(recorder.toJson(result == Outcome.Result.SUCCESS), result);
  }

  EffectRecorder recorder() {
    return recorder;
  }

  JobTransaction transaction() throws SQLException {
    requireRunning();
    JobTransaction open = begun();
    if (open != null) {
      return open;
    }
    // Wait for a connection outside the lock, since a timeout needs the lock to abort the job.
    JobTransaction fresh = database().begin(locking);
    synchronized (this) {
      if (!over && transaction == null) {
        transaction = fresh;
        return fresh;
      }
    }
    fresh.close();
    return transaction();
  }

  private JobDatabase database() {
    if (database == null) {
      throw new IllegalStateException("The worker has no database; set TURNOUT_DATABASE.");
    }
    return database;
  }

  private synchronized void requireRunning() {
    if (over) {
      throw new CancellationException("The job has ended or timed out.");
    }
  }

  @Override
  public @Nullable String messageId() {
    return claimed.messageId();
  }

  @Override
  public int attempt() {
    return claimed.attempt();
  }

  @Override
  public boolean isShadow() {
    return shadow;
  }

  @Override
  public Map<String, String> headers() {
    return claimed.claim.message().content().headers();
  }

  @Override
  public String idempotencyKey(String purpose) {
    if (identity == null) {
      throw JobRunner.noId();
    }
    return identity.idempotencyKey(purpose);
  }

  @Override
  public void insert(String table, Object row) throws SQLException {
    if (writesRows()) {
      JobRows.insert(connection(), database().database(), table, row);
    }
    report(table, row);
  }

  @Override
  public void update(String table, Object values, Object where) throws SQLException {
    Map<String, @Nullable Object> row = JobRows.columns(where);
    if (row.isEmpty()) {
      throw new PermanentFailure("An update of " + table + " names no rows.");
    }
    if (writesRows()) {
      JobRows.update(connection(), database().database(), table, values, where);
    }
    row.putAll(JobRows.columns(values));
    report(table, row);
  }

  /** Without a rewind, a shadow's rows would collide with those that legacy has just written. */
  private boolean writesRows() {
    return !shadow || capture.isOn();
  }

  @Override
  public HttpClient http() {
    return new JobHttpClient(client, this::call);
  }

  private <T> CompletableFuture<HttpResponse<T>> call(
      HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    requireRunning();
    return shadow ? capture.answer(request, handler) : capture.send(client.get(), request, handler);
  }

  @Override
  public void report(String table, Object row) {
    requireRunning();
    recorder.addRow(table, row);
  }

  @Override
  public Connection connection() throws SQLException {
    return transaction().forHandler();
  }

  @Override
  public void effect(String type, Object fields, Action action) throws Exception {
    perform(type, fields, false, action);
  }

  @Override
  public <T> T effect(String type, Object fields, Callable<T> action, T standIn) throws Exception {
    List<T> result = new ArrayList<>(1);
    perform(type, fields, false, () -> result.add(action.call()));
    return shadow ? standIn : result.get(0);
  }

  @Override
  public void transactionalEffect(String type, Object fields, Action action) throws Exception {
    perform(type, fields, true, action);
  }

  /** Records the effect first, since the job's timeout can end the attempt during the action. */
  private void perform(String type, Object fields, boolean transactional, Action action)
      throws Exception {
    Optional<EffectRecorder.Effect> effect = recorder.describeEffect(type, fields, transactional);
    synchronized (this) {
      requireRunning();
      effect.ifPresent(recorder::begin);
    }
    if (shadow) {
      return;
    }
    try {
      action.run();
    } catch (Exception e) {
      effect.ifPresent(begun -> recorder.failed(begun, CallFailure.of(e)));
      throw e;
    }
  }
}
