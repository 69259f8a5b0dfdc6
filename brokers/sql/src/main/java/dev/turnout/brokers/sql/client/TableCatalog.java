package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a table's columns, indexes and id counter from the database, and creates the table. */
public final class TableCatalog {
  private static final String MYSQL_TABLE =
      " WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?";

  private TableCatalog() {}

  /** Empty when there is no such table. */
  public static List<JobsColumn> columns(SqlSession session, String table) throws SQLException {
    String sql =
        switch (session.dialect()) {
          case SQLITE ->
              "SELECT name, type, hidden > 1,"
                  + " dflt_value IS NOT NULL OR (pk = 1 AND lower(type) = 'integer'),"
                  + " pk = 1 AND EXISTS (SELECT 1 FROM sqlite_master WHERE name = ?1 COLLATE NOCASE"
                  + " AND sql LIKE '%primary key autoincrement%')"
                  + " FROM pragma_table_xinfo(?1)";
          case POSTGRESQL ->
              "SELECT attname, format_type(atttypid, atttypmod),"
                  + " attgenerated <> '' OR attidentity = 'a', atthasdef OR attidentity <> ''"
                  + " FROM pg_attribute WHERE attrelid = to_regclass(?)"
                  + " AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
          case MYSQL ->
              "SELECT column_name, column_type, extra REGEXP '(VIRTUAL|STORED) GENERATED',"
                  + " extra LIKE '%auto_increment%' OR COALESCE(column_default, 'NULL') <> 'NULL'"
                  + " FROM information_schema.columns"
                  + MYSQL_TABLE
                  + " ORDER BY ordinal_position";
        };
    return session.query(
        sql,
        identify(session, table),
        row ->
            new JobsColumn(
                row.getString(1),
                row.getString(2).toLowerCase(Locale.ROOT),
                row.getBoolean(3),
                row.getBoolean(4),
                session.dialect() == Dialect.SQLITE && row.getBoolean(5)));
  }

  /** The table's storage engine, where it is one that cannot lock a row or roll back. */
  public static Optional<String> engineWithoutTransactions(SqlSession session, String table)
      throws SQLException {
    if (session.dialect() != Dialect.MYSQL) {
      return Optional.empty();
    }
    String sql =
        "SELECT engine FROM information_schema.tables JOIN information_schema.engines"
            + " USING (engine)"
            + MYSQL_TABLE
            + " AND transactions <> 'YES'";
    return session.query(sql, identify(session, table), row -> row.getString(1)).stream().findAny();
  }

  /** One column of an index. */
  public record IndexColumn(String index, String column, boolean unique) {}

  /** Partial indexes count as not unique, since they may not cover a row. */
  public static List<IndexColumn> indexes(SqlSession session, String table) throws SQLException {
    String sql =
        switch (session.dialect()) {
          case SQLITE ->
              "SELECT i.name, c.name, i.`unique` AND NOT i.partial"
                  + " FROM pragma_index_list(?) i, pragma_index_info(i.name) c";
          case POSTGRESQL ->
              "SELECT indexrelid::text, attname, indisunique AND indpred IS NULL"
                  + " FROM pg_index JOIN pg_attribute"
                  + " ON attrelid = indrelid AND attnum = ANY (indkey)"
                  + " WHERE indrelid = to_regclass(?)";
          case MYSQL ->
              "SELECT index_name, column_name, non_unique = 0"
                  + " FROM information_schema.statistics"
                  + MYSQL_TABLE;
        };
    return session.query(
        sql,
        identify(session, table),
        row ->
            new IndexColumn(row.getString(1), String.valueOf(row.getString(2)), row.getBoolean(3)));
  }

  /** Whether PostgreSQL empties the table after a crash. */
  public static boolean isUnlogged(SqlSession session, String table) throws SQLException {
    String sql = "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relpersistence = 'u'";
    return session.dialect() == Dialect.POSTGRESQL
        && !session.query(sql, identify(session, table), row -> true).isEmpty();
  }

  /**
   * The state of the table's id counter.
   *
   * @param last the highest given out, even to a row that has been deleted
   */
  public record Sequence(long last, long step) {}

  /** Reads the id counter. If the database shows none, the highest existing id is used. */
  public static Sequence sequence(SqlSession session, JobsTable table) throws SQLException {
    List<@Nullable Object> arguments = identify(session, table.name());
    String sql =
        switch (session.dialect()) {
          case SQLITE ->
              session.number("SELECT count(*) FROM sqlite_master WHERE name = 'sqlite_sequence'")
                      == 0
                  ? "SELECT 0, 1 WHERE ? IS NULL"
                  : "SELECT seq, 1 FROM sqlite_sequence WHERE name = ? COLLATE NOCASE";
          case POSTGRESQL -> {
            arguments.add(table.column(ColumnRole.ID).name());
            yield "SELECT last_value, increment_by FROM pg_sequences"
                + " WHERE format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence(?, ?)";
          }
          case MYSQL ->
              "SELECT auto_increment - @@auto_increment_increment, @@auto_increment_increment"
                  + " FROM information_schema.tables"
                  + MYSQL_TABLE
                  + " AND auto_increment >= @@auto_increment_increment";
        };
    Sequence counter =
        session.query(sql, arguments, row -> new Sequence(row.getLong(1), row.getLong(2))).stream()
            .findAny()
            .orElse(new Sequence(0, 1));
    long highest =
        session.number("SELECT max(" + table.sql(ColumnRole.ID) + ") FROM " + table.sql());
    return new Sequence(Math.max(counter.last(), highest), Math.max(1, counter.step()));
  }

  /** Makes the table in Laravel's shape, unless it exists. */
  public static void create(SqlSession session, String table) throws SQLException {
    String columns =
        switch (session.dialect()) {
          case SQLITE ->
              "id INTEGER PRIMARY KEY AUTOINCREMENT, queue VARCHAR NOT NULL, payload TEXT NOT NULL";
          case POSTGRESQL ->
              "id BIGSERIAL PRIMARY KEY, queue VARCHAR(255) NOT NULL, payload TEXT NOT NULL";
          case MYSQL ->
              "id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, queue VARCHAR(255) NOT NULL,"
                  + " payload LONGTEXT CHARACTER SET utf8mb4 NOT NULL";
        };
    Database database = session.database();
    session.execute(
        "CREATE TABLE IF NOT EXISTS %s (%s, attempts SMALLINT NOT NULL, reserved_at BIGINT,"
                .formatted(database.quoteTable(table), columns)
            + " available_at BIGINT NOT NULL, created_at BIGINT NOT NULL)");
    session.execute(
        "CREATE INDEX %s ON %s (queue)"
            .formatted(
                database.quote(table.replace('.', '_') + "_queue_index"),
                database.quoteTable(table)));
  }

  private static List<@Nullable Object> identify(SqlSession session, String table) {
    List<@Nullable Object> arguments = new ArrayList<>();
    switch (session.dialect()) {
      case SQLITE -> arguments.add(table);
      case POSTGRESQL -> arguments.add(session.database().quoteTable(table));
      case MYSQL -> {
        int dot = table.indexOf('.');
        arguments.add(dot < 0 ? null : table.substring(0, dot));
        arguments.add(table.substring(dot + 1));
      }
    }
    return arguments;
  }
}
