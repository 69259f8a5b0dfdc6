package dev.turnout.worker;

import java.net.http.HttpClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one job: its metadata, and the methods for its writes and effects. Use it only
 * until the handler returns. After the job's timeout, everything that would act throws.
 *
 * <p>A row, or an effect's fields, is a {@code Map} by name or a record, whose components are named
 * in snake case. Live and in shadow, the attempt's outcome reports its effects, and its rows if it
 * succeeds.
 */
public interface JobContext {
  /** Something that a job does outside its database. */
  @FunctionalInterface
  interface Action {
    void run() throws Exception;
  }

  /** The id under which the router's ledger knows the message; null when it has none. */
  @Nullable String messageId();

  /** The number of this attempt, starting at 1. */
  int attempt();

  boolean isShadow();

  Map<String, String> headers();

  /**
   * A key that lets an outside service recognise a repeat: 64 hex digits, the same at every attempt
   * and in the PHP hook. Give each of a job's calls a purpose of its own.
   */
  String idempotencyKey(String purpose);

  /** Adds a row in the job's transaction. A shadow without capture only reports the row. */
  void insert(String table, Object row) throws SQLException;

  /**
   * Sets columns of the rows that equal {@code where}, in the job's transaction. A shadow without
   * capture only reports one row, made of both.
   */
  void update(String table, Object values, Object where) throws SQLException;

  /** Reports a row that the job wrote with its own SQL. */
  void report(String table, Object row);

  /**
   * The job's transaction, which the worker ends: a live job's commits when its handler returns,
   * and a shadow's never does. {@code commit()} and {@code close()} do nothing.
   */
  Connection connection() throws SQLException;

  /**
   * A client for this attempt's calls. When live it is real. A shadow's sends nothing, and gets the
   * answers that the live side got for the same message. Its calls are reported as effects.
   */
  HttpClient http();

  /**
   * Runs the action now. A shadow only reports the type and fields. An attempt that fails later
   * runs the action again, so pass {@link #idempotencyKey} to the service, and name it in the field
   * {@code idempotency_key}: effects with one key count once. An action that throws may have taken
   * effect, and is reported too, unless its call was never sent or was refused. Throw {@link
   * PermanentFailure} or {@link RetryLater} for a refusal.
   */
  void effect(String type, Object fields, Action action) throws Exception;

  /** The same for an action with a result, such as a charge's id. A shadow gets the stand-in. */
  <T> T effect(String type, Object fields, Callable<T> action, T standIn) throws Exception;

  /**
   * An effect that a rollback undoes, such as a follow-up job that the action adds to a table
   * through {@link #connection}. It is reported only if the attempt succeeds.
   */
  default void transactionalEffect(String type, Object fields, Action action) throws Exception {
    effect(type, fields, action);
  }
}
