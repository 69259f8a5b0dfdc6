package dev.turnout.connections;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bounded pool of JDBC connections that open on first use. Unlike a general-purpose pool, it
 * passes the database's own error to the caller at once, and does not test a connection before
 * lending it. Thread-safe.
 */
public final class JdbcPool implements AutoCloseable {
  /** Makes a connection that is ready for use. */
  public interface Opener {
    Connection open() throws SQLException;
  }

  /** Work on a borrowed connection. It must leave no transaction open when it returns. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  private record Idle(Connection connection, long since) {}

  private static final Logger LOG = LoggerFactory.getLogger(JdbcPool.class);

  /** A connection that is idle for longer may have been cut by the server or a firewall. */
  private static final Duration MAX_IDLE = Duration.ofSeconds(30);

  private final int most;
  private final Duration wait;
  private final Opener opener;
  private final Semaphore permits;
  private final Deque<Idle> idle = new ArrayDeque<>();
  private boolean closed;

  /**
   * @param wait how long a caller waits while all the connections are in use
   */
  public JdbcPool(int most, Duration wait, Opener opener) {
    this.most = most;
    this.wait = wait;
    this.opener = opener;
    permits = new Semaphore(most, true);
  }

  /** Runs the work. If it fails, its connection is discarded, so the pool recovers by itself. */
  public <T> T use(Work<T> work) throws SQLException {
    acquirePermit();
    Connection connection = null;
    try {
      connection = take();
      T result = work.run(connection);
      connection = keep(connection) ? null : connection;
      return result;
    } catch (SQLException e) {
      // The idle connections are likely to be broken too, and each would cost a failure.
      discardIdle(Duration.ZERO);
      throw e;
    } finally {
      if (connection != null) {
        discard(connection);
      }
      permits.release();
    }
  }

  private void acquirePermit() throws SQLException {
    try {
      // An interrupted thread may still have work to give back, so it may take a free connection.
      boolean stopping = Thread.currentThread().isInterrupted();
      if (!(stopping
          ? permits.tryAcquire()
          : permits.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS))) {
        throw new SQLTransientConnectionException(
            "all " + most + " connections to it are waiting for answers", "08001");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLTransientConnectionException("the wait was interrupted", "08001", e);
    }
  }

  private Connection take() throws SQLException {
    discardIdle(MAX_IDLE);
    Idle latest;
    synchronized (this) {
      latest = idle.pollFirst();
    }
    return latest == null ? opener.open() : latest.connection();
  }

  private synchronized boolean keep(Connection connection) {
    return !closed && idle.offerFirst(new Idle(connection, System.nanoTime()));
  }

  private void discardIdle(Duration atLeast) {
    List<Connection> old = new ArrayList<>();
    synchronized (this) {
      while (!idle.isEmpty() && System.nanoTime() - idle.getLast().since() >= atLeast.toNanos()) {
        old.add(idle.removeLast().connection());
      }
    }
    old.forEach(JdbcPool::discard);
  }

  /** Closes a connection that may be broken. */
  public static void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("A connection did not close", e);
    }
  }

  /** Connections in use close when their work ends. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    discardIdle(Duration.ZERO);
  }
}
