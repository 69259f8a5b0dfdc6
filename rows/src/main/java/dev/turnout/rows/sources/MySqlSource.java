package dev.turnout.rows.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.connections.Database;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads MySQL and MariaDB. Values come as the server's own text, untouched by the driver. */
final class MySqlSource extends SqlSource {
  private static final int MAX_DIGITS = 6;
  private static final int FETCH_ROWS = 8;

  /** Within a max_allowed_packet of 4 MiB, the default of MySQL 5.7. */
  private static final int MAX_CONDITION_CHARS = 4_100_000;

  /**
   * The server's warnings that it cut a value at group_concat_max_len or max_allowed_packet. They
   * fail the read, since different values could look equal.
   */
  private static final Set<Integer> VALUE_CUT_WARNINGS = Set.of(1260, 1301);

  private final Set<String> floats = new HashSet<>();

  MySqlSource(String side, Database database, Rows rows, Duration timeout) {
    super(side, database, rows, timeout);
  }

  @Override
  Map<String, String> driverProperties() {
    return Map.of("tinyInt1isBit", "false", "yearIsDateType", "false");
  }

  @Override
  void prepare(Connection opened, Statement statement) throws SQLException {
    boolean mariadb = opened.getMetaData().getDatabaseProductName().equals("MariaDB");
    statement.execute(
        "SET time_zone = '+00:00', net_write_timeout = 600, sql_select_limit = 18446744073709551615, "
            + (mariadb
                ? "max_statement_time = " + BigDecimal.valueOf(timeout.toMillis(), 3)
                : "max_execution_time = " + timeout.toMillis()));
    // Under SERIALIZABLE a read would lock the rows that production writes.
    statement.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    statement.execute("START TRANSACTION READ ONLY");
  }

  /** Lists the columns by name, since {@code SELECT *} leaves out INVISIBLE ones. */
  @Override
  String allColumns(Statement statement, String quotedTable) throws SQLException {
    StringJoiner names = new StringJoiner(", ");
    try (ResultSet columns = statement.executeQuery("SHOW COLUMNS FROM " + quotedTable)) {
      while (columns.next()) {
        names.add(database.quote(columns.getString("Field")));
      }
    }
    return names.toString();
  }

  @Override
  SourceColumn describe(ResultSetMetaData metadata, int index) throws SQLException {
    String name = metadata.getColumnLabel(index);
    String quoted = database.quote(name);
    String text = "CAST(" + quoted + " AS CHAR)";
    String ascii = "CAST(" + quoted + " AS BINARY)";
    int digits = Math.min(metadata.getScale(index), MAX_DIGITS);
    String type = metadata.getColumnTypeName(index).toUpperCase(Locale.ROOT).split(" ")[0];
    return switch (type) {
      case "TINYINT",
          "SMALLINT",
          "MEDIUMINT",
          "INT",
          "INTEGER",
          "BIGINT",
          "DECIMAL",
          "YEAR",
          "BOOLEAN" ->
          column(name, ascii, Encoding.DECIMAL_TEXT, 0);
      case "BIT" ->
          column(
              name,
              "LPAD(BIN(" + quoted + " + 0), " + metadata.getPrecision(index) + ", '0')",
              Encoding.BIT_TEXT,
              0);
      // Left alone, the server prints six digits of a FLOAT, so different ones would look equal.
      case "FLOAT", "DOUBLE" -> {
        floats.add(name);
        yield column(
            name,
            quoted + " + 0e0",
            type.equals("FLOAT") ? Encoding.FLOAT_TEXT : Encoding.DECIMAL_TEXT,
            0);
      }
      case "DATETIME" -> column(name, ascii, Encoding.LOCAL_TIME_TEXT, digits);
      case "TIMESTAMP" -> column(name, ascii, Encoding.UTC_TIME_TEXT, digits);
      case "DATE" -> column(name, ascii, Encoding.DATE_TEXT, 0);
      case "TIME" -> column(name, ascii, Encoding.SPAN_TEXT, 0);
      case "JSON" -> column(name, text, Encoding.JSON_TEXT, 0);
      case "UUID" -> column(name, text, Encoding.UUID_TEXT, 0);
      case "VARCHAR", "CHAR" -> column(name, quoted, Encoding.TEXT, 0);
      default ->
          switch (metadata.getColumnType(index)) {
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                column(name, quoted, Encoding.BINARY, 0);
            default -> column(name, text, Encoding.TEXT, 0);
          };
    };
  }

  @Override
  @Nullable String condition(Lookup lookup) {
    String name = database.quote(lookup.column().name());
    // A character that the column's character set lacks would fail the whole query.
    boolean plain =
        isQuotable(lookup)
            && lookup.keys().stream().flatMapToInt(String::chars).allMatch(c -> c < 128);
    String condition =
        switch (lookup.column().encoding()) {
          case DECIMAL_TEXT -> in(name, numbers(lookup));
          case TEXT, UUID_TEXT -> plain ? in(name, quoted(lookup)) : null;
          default -> null;
        };
    return condition == null || condition.length() > MAX_CONDITION_CHARS ? null : condition;
  }

  @Override
  void stream(String sql, List<SourceColumn> wanted, Consumer<byte[]> each) throws SQLException {
    boolean[] isFloat = new boolean[wanted.size()];
    for (int field = 0; field < isFloat.length; field++) {
      isFloat[field] = floats.contains(wanted.get(field).name());
    }
    // Closed with the connection: closing a half-read result would first read the rest of it.
    Statement statement = connection().createStatement();
    statement.setEscapeProcessing(false);
    statement.setFetchSize(FETCH_ROWS);
    ResultSet result = statement.executeQuery(sql);
    byte[][] fields = new byte[wanted.size()][];
    while (result.next()) {
      for (int field = 0; field < fields.length; field++) {
        fields[field] =
            isFloat[field] ? utf8(result.getString(field + 1)) : result.getBytes(field + 1);
      }
      each.accept(PackedRow.of(fields));
    }
    for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
      if (VALUE_CUT_WARNINGS.contains(w.getErrorCode())) {
        throw w;
      }
    }
  }

  private static byte @Nullable [] utf8(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
