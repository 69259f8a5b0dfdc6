package dev.turnout.worker.database;

import static java.util.Objects.requireNonNull;

import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt's transaction. A shadow's has no table of processed messages and never commits. */
public final class JobTransaction implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobTransaction.class);

  private final Connection connection;
  private final Database.Dialect dialect;
  private final ConnectionGuard guard;
  private final @Nullable ProcessedMessages processed;
  private final Consumer<Connection> discard;
  private @Nullable String xid;
  private @Nullable JobIdentity job;
  private Runnable released = () -> {};
  private JdbcPool.@Nullable Work<?> afterwards;
  private @Nullable ShadowLocks shadowLocks;
  private boolean rewinds;
  private boolean ended;
  private boolean forceClosed;

  /** Begins the transaction. {@code discard} takes a connection that must not be used again. */
  public JobTransaction(
      Connection connection,
      Database.Dialect dialect,
      @Nullable ProcessedMessages processed,
      Consumer<Connection> discard)
      throws SQLException {
    this.connection = connection;
    this.dialect = dialect;
    this.processed = processed;
    this.discard = discard;
    guard = new ConnectionGuard(connection, dialect);
    if (processed == null && dialect == Database.Dialect.MYSQL) {
      // MySQL lets a stored procedure commit its caller's work, except in an XA transaction.
      xid = "'" + UUID.randomUUID() + "'";
      try {
        execute("XA START " + xid);
      } catch (SQLException e) {
        close();
        throw e;
      }
    }
  }

  public Connection forHandler() {
    return guard.connection();
  }

  /** For capture's own statements, some of which commit. */
  public Connection unguarded() {
    return connection;
  }

  /**
   * Applies a shadow's limits, and calls {@code locking}, when it is about to take its first lock.
   */
  public void limitLocks(ShadowLocks locks, Runnable locking) {
    shadowLocks = locks;
    guard.beforeLocking(
        () -> {
          locking.run();
          if (!rewinds) {
            locks.beforeLocking(connection);
          }
        });
  }

  /**
   * Call between a shadow's reading of the recording and its wait for a turn. The rewind then
   * applies the limits on locks, and its list of changes checks deferred constraints.
   */
  public void beforeRewind() throws SQLException {
    rewinds = true;
    if (dialect == Database.Dialect.POSTGRESQL) {
      requireNonNull(shadowLocks).beforeWaiting(connection);
      return;
    }
    // The reading began a snapshot, which must not hide what is committed during the wait.
    if (xid == null) {
      connection.rollback();
    } else {
      executeXa("END", "ROLLBACK", "START");
    }
  }

  private void rollBack() throws SQLException {
    if (xid != null) {
      executeXa("END", "ROLLBACK");
    }
    connection.rollback();
  }

  /** The driver sends a batch in one round trip. */
  private void executeXa(String... commands) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String command : commands) {
        statement.addBatch("XA " + command + " " + xid);
      }
      statement.executeBatch();
    }
  }

  /** For statements on {@link #unguarded} that take locks. */
  public void expectLocks() throws SQLException {
    guard.expectLocks();
  }

  public boolean sawConflict() {
    return guard.sawConflict();
  }

  /** The action runs once the locks are gone, and perhaps again. */
  public synchronized void whenReleased(Runnable action) {
    released = action;
  }

  /** The work runs after the commit or rollback, unless the connection was lost. */
  public synchronized void afterwards(JdbcPool.Work<?> work) {
    afterwards = work;
  }

  /** False when the job was already done. */
  public boolean claim(JobIdentity identity, byte[] payload) throws SQLException {
    job = identity;
    return requireNonNull(processed).add(forHandler(), identity, payload);
  }

  /**
   * Commits a live job. A shadow's is only checked, so that it fails where a live one would.
   *
   * @param last runs as the transaction's last statements
   */
  public void complete(JdbcPool.Work<?> last) throws SQLException {
    guard.shut();
    requireIntact();
    if (processed == null && !rewinds && dialect == Database.Dialect.POSTGRESQL) {
      // A deferred constraint is otherwise checked only by a commit.
      execute("SET CONSTRAINTS ALL IMMEDIATE");
    }
    last.run(connection);
    if (processed != null) {
      connection.commit();
    }
  }

  /** Throws now what a commit would, as for a lost connection or a deferred constraint. */
  public void requireAbleToCommit() throws SQLException {
    requireIntact();
    try (Statement statement = forHandler().createStatement()) {
      statement.execute(
          dialect == Database.Dialect.POSTGRESQL ? "SET CONSTRAINTS ALL IMMEDIATE" : "SELECT 1");
    }
  }

  private void requireIntact() throws SQLException {
    // A handler that calls rollback usually ignores our exception, and thinks its writes are gone.
    if (guard.sawRollback()) {
      throw ConnectionGuard.noRollback();
    }
    // After an error that the handler caught, the database may have undone everything, and a commit
    // would then succeed with nothing, or with half, of the job.
    if (guard.sawError()) {
      execute("SELECT 1");
      if (processed != null && job != null && processed.hashOf(connection, job).isEmpty()) {
        throw new SQLException("The database rolled the job's transaction back.");
      }
    }
  }

  /** From another thread: ends the running statement and the session, which frees their locks. */
  public synchronized void forceClose() {
    if (!ended) {
      forceClosed = true;
      guard.shut();
      try {
        guard.cancel();
        connection.abort(Runnable::run);
      } catch (SQLException e) {
        LOG.debug("A timed-out job's connection was already broken.", e);
      }
      released.run();
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Undoes whatever was not committed. */
  @Override
  public synchronized void close() {
    if (ended) {
      return;
    }
    ended = true;
    guard.shut();
    try {
      if (forceClosed) {
        discard.accept(connection);
        return;
      }
      rollBack();
      if (afterwards != null) {
        afterwards.run(connection);
      }
      connection.close();
    } catch (SQLException | RuntimeException e) {
      // The job may have committed, so nothing here may count as its failure.
      discard.accept(connection);
    } finally {
      released.run();
    }
  }
}
