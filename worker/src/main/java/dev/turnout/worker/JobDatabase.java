package dev.turnout.worker;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.database.ProcessedMessagePruner;
import dev.turnout.worker.database.ProcessedMessages;
import dev.turnout.worker.database.ShadowLocks;
import dev.turnout.worker.settings.WorkerConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The database that jobs write to, with a connection for each job that can run. */
final class JobDatabase implements AutoCloseable {
  private static final Duration CONNECT = Duration.ofSeconds(5);

  private final Database database;
  private final HikariDataSource pool;

  /** Null in a shadow, and so is the pruner. */
  private final @Nullable ProcessedMessages processed;

  private final @Nullable ProcessedMessagePruner pruner;

  /** Null in a live worker. */
  private final @Nullable ShadowLocks locks;

  JobDatabase(Database database, String worker, WorkerConfig config, Duration longestJob) {
    this.database = database;
    processed = config.isShadow() ? null : new ProcessedMessages(database, config.processedTable());
    locks =
        config.isShadow()
            ? new ShadowLocks(database.dialect(), config.shadowLocks(), config.spec().concurrency())
            : null;
    // This pool is never started. It is extended only to inherit the rest of DataSource.
    DataSource connections =
        new HikariDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            return connect(longestJob.plus(CONNECT));
          }
        };
    try (Connection first = connections.getConnection()) {
      if (processed != null) {
        processed.prepare(first);
      } else if (config.route() != null) {
        RouteCapture.checkSandbox(first, database, config.route());
      }
    } catch (SQLException e) {
      throw new ConfigException(
          "The database %s cannot be used: %s".formatted(database, describe(e)), e);
    }
    HikariConfig settings = new HikariConfig();
    settings.setDataSource(connections);
    settings.setAutoCommit(false);
    settings.setInitializationFailTimeout(-1);
    settings.setMinimumIdle(1);
    // SQLite has one writer, and its jobs would poll for the lock.
    boolean sqlite = database.dialect() == Database.Dialect.SQLITE;
    settings.setMaximumPoolSize(sqlite ? 1 : config.spec().concurrency());
    settings.setConnectionTimeout(CONNECT.toMillis());
    pool = new HikariDataSource(settings);
    pruner =
        processed == null
            ? null
            : new ProcessedMessagePruner(connections, processed, worker, config.keepProcessed());
  }

  private static String describe(SQLException e) {
    String message = String.valueOf(e.getMessage());
    return message.startsWith("No suitable driver")
        ? "add its JDBC driver to the project."
        : message;
  }

  Database database() {
    return database;
  }

  /** Only a shadow has them. */
  ShadowLocks locks() {
    return requireNonNull(locks);
  }

  /** A shadow's transaction calls {@code locking} when it is about to take its first lock. */
  JobTransaction begin(Runnable locking) throws SQLException {
    Connection connection;
    try {
      connection = pool.getConnection();
    } catch (SQLException e) {
      throw new Unavailable("The database " + database + " gives no connection.", e);
    }
    JobTransaction transaction =
        new JobTransaction(connection, database.dialect(), processed, pool::evictConnection);
    if (locks != null) {
      transaction.limitLocks(locks, locking);
    }
    return transaction;
  }

  @Override
  public void close() {
    if (pruner != null) {
      pruner.close();
    }
    pool.close();
  }

  private Connection connect(Duration timeout) throws SQLException {
    // As with PDO, a string may then go into a column of any type, such as JSON or an enum.
    boolean postgres = database.dialect() == Database.Dialect.POSTGRESQL;
    // With a known version, the driver names its session as it connects, where a pooler sees that.
    Map<String, String> properties =
        postgres ? Map.of("stringtype", "unspecified", "assumeMinServerVersion", "10") : Map.of();
    // A shadow may use a read-only standby. A live worker would fail every attempt on one.
    if (locks == null) {
      return database.connectToPrimary(timeout, properties);
    }
    Connection connection = database.connect(timeout, properties);
    try {
      locks.prepare(connection);
      return connection;
    } catch (SQLException e) {
      JdbcPool.discard(connection);
      throw e;
    }
  }
}
