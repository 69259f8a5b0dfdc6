package dev.turnout.capture.journal;

import dev.turnout.capture.CaptureException;
import dev.turnout.capture.Sql;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/** Pooled connections to the database that holds a journal, or to its sandbox. Thread-safe. */
public final class JournalDatabase implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final int CONNECTIONS = 4;

  /** Work on a connection that commits each statement. */
  public interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  private final Database database;
  private final JdbcPool pool;

  public JournalDatabase(Database database) {
    this.database = database;
    pool = new JdbcPool(CONNECTIONS, TIMEOUT, this::connect);
  }

  private Connection connect() throws SQLException {
    if (database.dialect() == Database.Dialect.SQLITE) {
      // The default mode would create a missing file.
      return database.connect(TIMEOUT, Map.of("open_mode", "2"));
    }
    Connection connection = database.connectToPrimary(TIMEOUT, Map.of());
    if (database.dialect() == Database.Dialect.MYSQL) {
      // Pruning must not lock the gaps into which live jobs write.
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    return connection;
  }

  SqlCatalog catalog() {
    return SqlCatalog.of(database.dialect());
  }

  /** Fails with {@link CaptureException}. */
  public <T> T use(Work<T> work) {
    try {
      return pool.use(connection -> work.run(new Sql(connection)));
    } catch (SQLException e) {
      throw new CaptureException(database, e);
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
