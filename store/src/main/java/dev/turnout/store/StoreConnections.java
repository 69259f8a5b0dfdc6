package dev.turnout.store;

import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import dev.turnout.store.tables.StoreCipher;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs reads and transactions on the store, and turns failures into {@link StoreException}. */
public final class StoreConnections implements AutoCloseable {
  public interface Work<T> {
    T run(StoreStatements sql) throws SQLException;
  }

  public interface Writes {
    void run(StoreStatements sql) throws SQLException;
  }

  private static final int MOST = 16;

  private final Database database;
  private final StoreEngine engine;
  private final Duration timeout;
  private final Clock clock;
  private final @Nullable ClockTable clockTable;
  private final JdbcPool pool;
  // SQLite polls for its lock. Without this fair one, a busy writer could block parking for long.
  private final Semaphore writers;

  /** A simulation has no clock table: its clock is neither read from the database nor stored. */
  StoreConnections(
      Database database, Duration timeout, Clock clock, @Nullable ClockTable clockTable) {
    this.clock = clock;
    this.clockTable = clockTable;
    this.database = database;
    this.timeout = timeout;
    engine = StoreEngine.of(database);
    writers = new Semaphore(engine.writers, true);
    pool = new JdbcPool(MOST, timeout, this::open);
  }

  public StoreCipher cipher() {
    return new StoreCipher(database);
  }

  public <T> T read(Work<T> work) {
    Work<T> synced =
        sql -> {
          if (clockTable != null) {
            clockTable.beforeUse(sql);
          }
          return work.run(sql);
        };
    return use(connection -> run(connection, synced), "read");
  }

  public <T> List<T> list(String query, StoreStatements.Row<T> reader, Object... values) {
    return read(sql -> sql.list(query, reader, values));
  }

  public <T> Optional<T> first(String query, StoreStatements.Row<T> reader, Object... values) {
    return read(sql -> sql.first(query, reader, values));
  }

  public long number(String query, Object... values) {
    return read(sql -> sql.number(query, values));
  }

  public int update(String statement, Object... values) {
    return transaction(sql -> sql.update(statement, values));
  }

  public void write(Writes writes) {
    transaction(
        sql -> {
          writes.run(sql);
          return true;
        });
  }

  /** Runs the work in one transaction, which is on disk when this returns. */
  public <T> T transaction(Work<T> work) {
    try {
      if (!writers.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw failure("written", "it is locked or too slow", null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("written", "the write was interrupted", e);
    }
    try {
      return use(
          connection -> {
            // A separate transaction, or this work would hold the clock row's lock against others.
            run(connection, this::syncClockForWrite);
            return run(connection, sql -> sql.inTransaction(work));
          },
          "written");
    } finally {
      writers.release();
    }
  }

  private boolean syncClockForWrite(StoreStatements sql) throws SQLException {
    if (clockTable != null) {
      clockTable.beforeUse(sql);
      clockTable.beforeWrite(sql);
    }
    return true;
  }

  /** Deletes in small transactions, so that other writers get their turn. */
  public void deleteWhere(String table, String condition, Object... values) {
    String delete =
        "DELETE FROM %s WHERE id IN (SELECT id FROM %s WHERE %s LIMIT 500)"
            .formatted(table, table, condition);
    int deleted;
    do {
      deleted = update(delete, values);
    } while (deleted > 0);
  }

  private <T> T run(Connection connection, Work<T> work) throws SQLException {
    return engine.withinLimits(
        connection, timeout, limited -> work.run(new StoreStatements(limited, engine, clock)));
  }

  private <T> T use(JdbcPool.Work<T> work, String verb) {
    try {
      return pool.use(work);
    } catch (SQLException e) {
      throw failure(verb, String.valueOf(e.getMessage()).lines().findFirst().orElse(""), e);
    }
  }

  private Connection open() throws SQLException {
    Connection connection = engine.connect(database, timeout);
    try {
      return run(
          connection,
          sql -> {
            Schema.update(sql, engine, database);
            return connection;
          });
    } catch (SQLException | RuntimeException e) {
      JdbcPool.discard(connection);
      throw e;
    }
  }

  private StoreException failure(String verb, String why, @Nullable Throwable cause) {
    return new StoreException(
        "The store " + database + " cannot be " + verb + ": " + why.replaceFirst("\\.$", "") + ".",
        cause);
  }

  @Override
  public void close() {
    pool.close();
  }
}
