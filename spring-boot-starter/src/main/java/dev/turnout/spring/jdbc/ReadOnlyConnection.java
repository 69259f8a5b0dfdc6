package dev.turnout.spring.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shadow's connection outside the job's transaction. It refuses writes, where rolling them back
 * would let the application believe in them. It also never commits, in case a query writes.
 */
final class ReadOnlyConnection extends InterceptedConnection {
  private static final Logger LOG = LoggerFactory.getLogger(ReadOnlyConnection.class);

  private final String source;

  private ReadOnlyConnection(Connection pooled, String source) throws SQLException {
    super(pooled, pooled.getAutoCommit());
    this.source = source;
  }

  static Connection of(Connection pooled, String source) throws SQLException {
    try {
      ReadOnlyConnection connection = new ReadOnlyConnection(pooled, source);
      try {
        pooled.setReadOnly(true);
      } catch (SQLException e) {
        LOG.debug("The driver cannot make an open connection read-only.", e);
      }
      pooled.setAutoCommit(false);
      return connection.proxy();
    } catch (SQLException e) {
      pooled.close();
      throw e;
    }
  }

  @Override
  @Nullable Object execute(String sql, Execution execution) throws Throwable {
    if (!isQuery(sql)) {
      throw new SQLException(
          "A shadow may only read through "
              + source
              + " here. It can write through the primary DataSource, on its handler's thread.",
          "25006");
    }
    try {
      return execution.run();
    } catch (SQLException e) {
      if (autoCommit) {
        real.rollback();
      }
      throw e;
    }
  }

  @Override
  void commit() throws SQLException {
    real.rollback();
  }

  @Override
  void rollback() throws SQLException {
    real.rollback();
  }

  @Override
  void close() throws SQLException {
    try (real) {
      real.rollback();
    }
  }

  @Override
  void setIsolation(int level) throws SQLException {
    real.rollback();
    real.setTransactionIsolation(level);
  }
}
