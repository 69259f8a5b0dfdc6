package dev.turnout.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.turnout.connections.Database;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Migrates a store's schema in one transaction. Several processes may try at the same time. */
final class Schema {
  /** The scripts in {@code migrations/}, in order. A released one never changes. */
  private static final List<String> MIGRATIONS = List.of("1-evidence.sql", "2-clock.sql");

  private Schema() {}

  static void update(StoreStatements connection, StoreEngine engine, Database database)
      throws SQLException {
    if (version(connection, engine, database) == MIGRATIONS.size()) {
      return;
    }
    if (engine == StoreEngine.SQLITE) {
      useWriteAheadLog(connection);
    }
    connection.inTransaction(
        sql -> {
          sql.lock("schema");
          sql.update("CREATE TABLE IF NOT EXISTS turnout_schema (version BIGINT PRIMARY KEY)");
          for (int done = version(sql, engine, database); done < MIGRATIONS.size(); done++) {
            for (String statement : script(MIGRATIONS.get(done), engine).strip().split(";")) {
              sql.update(statement);
            }
            sql.update("INSERT INTO turnout_schema VALUES (?)", done + 1);
          }
          return true;
        });
  }

  /** Turns on WAL mode. SQLite does not wait for the lock that this needs, so this retries. */
  private static void useWriteAheadLog(StoreStatements sql) throws SQLException {
    try {
      Failsafe.with(
              RetryPolicy.builder().withDelay(Duration.ofMillis(50)).withMaxRetries(3).build())
          .run(() -> sql.list("PRAGMA journal_mode = WAL", row -> row.getString(1)));
    } catch (FailsafeException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    }
  }

  private static int version(StoreStatements sql, StoreEngine engine, Database database)
      throws SQLException {
    if (sql.number(engine.schemaExists) == 0) {
      return 0;
    }
    long version = sql.number("SELECT max(version) FROM turnout_schema");
    if (version > MIGRATIONS.size()) {
      throw new StoreException(
          "The store %s was written by a newer Turnout (schema %d; this one reads up to %d), so upgrade Turnout or name another store."
              .formatted(database, version, MIGRATIONS.size()));
    }
    return (int) version;
  }

  private static String script(String name, StoreEngine engine) {
    try (InputStream in = Schema.class.getResourceAsStream("migrations/" + name)) {
      return new String(requireNonNull(in).readAllBytes(), UTF_8)
          .replace("${id}", engine.idType)
          .replace("${bytes}", engine.bytesType);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
