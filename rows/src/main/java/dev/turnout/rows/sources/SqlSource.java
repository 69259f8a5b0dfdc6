package dev.turnout.rows.sources;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.config.parsing.ConfigValues;
import dev.turnout.connections.Database;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table or query behind a read-only connection. Subclasses hold what differs by dialect. */
abstract class SqlSource implements RowSource {
  /** Text that reads the same between single quotes in every dialect and SQL mode. */
  private static final Pattern QUOTABLE = Pattern.compile("[^'\\\\\\p{Cntrl}]*");

  final Database database;
  final Duration timeout;
  private final String side;
  private final Rows rows;
  private final List<SourceColumn> columns = new ArrayList<>();
  private volatile @Nullable Connection connection;
  private long started = System.nanoTime();

  SqlSource(String side, Database database, Rows rows, Duration timeout) {
    this.side = side;
    this.database = database;
    this.rows = rows;
    this.timeout = timeout;
  }

  abstract Map<String, String> driverProperties();

  /** Makes the session read-only, limited in time, and independent of the server's zone. */
  abstract void prepare(Connection opened, Statement statement) throws SQLException;

  abstract SourceColumn describe(ResultSetMetaData metadata, int index) throws SQLException;

  /** A condition that holds for every row with one of the keys; null to read all rows. */
  abstract @Nullable String condition(Lookup lookup);

  abstract void stream(String sql, List<SourceColumn> wanted, Consumer<byte[]> each)
      throws SQLException;

  /** The select list that gives every column of a table. */
  String allColumns(Statement statement, String quotedTable) throws SQLException {
    return "*";
  }

  final void open() {
    try {
      // The server's timeout gives the clearer message, so the socket's is a little longer.
      connection = database.connect(timeout.plusSeconds(2), driverProperties());
      try (Statement statement = connection().createStatement()) {
        statement.setEscapeProcessing(false);
        prepare(connection(), statement);
        String table = rows.table();
        String all = table == null ? "*" : allColumns(statement, database.quoteTable(table));
        try (ResultSet none =
            statement.executeQuery("SELECT " + all + " FROM " + from() + " LIMIT 0")) {
          ResultSetMetaData metadata = none.getMetaData();
          for (int index = 1; index <= metadata.getColumnCount(); index++) {
            columns.add(describe(metadata, index));
          }
        }
      }
    } catch (SQLException e) {
      close();
      throw failure(e);
    }
  }

  @Override
  public final List<SourceColumn> columns() {
    return columns;
  }

  @Override
  public final void read(
      List<SourceColumn> wanted, @Nullable Lookup lookup, Consumer<byte[]> each) {
    String condition = lookup == null ? null : condition(lookup);
    select(wanted, condition == null ? "" : " WHERE " + condition, each);
  }

  @Override
  public final void survey(
      List<SourceColumn> wanted, @Nullable SourceColumn counter, int most, Consumer<byte[]> each) {
    // Qualified, since the bare name would mean the selected expression, which has no index.
    String order =
        counter == null ? "" : " ORDER BY compared." + database.quote(counter.name()) + " DESC";
    select(wanted, order + " LIMIT " + most, each);
  }

  private void select(List<SourceColumn> wanted, String clauses, Consumer<byte[]> each) {
    started = System.nanoTime();
    String sql =
        wanted.stream()
                .map(SourceColumn::select)
                .collect(Collectors.joining(", ", "SELECT ", " FROM "))
            + from()
            + clauses;
    try {
      stream(
          sql,
          wanted,
          row -> {
            if (row.length > PackedRow.MAX_BYTES) {
              throw new RowsException(
                  "a " + side + " row is larger than 16 MiB; list its largest column under ignore");
            }
            each.accept(row);
          });
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void abort() {
    try {
      connection().abort(Runnable::run);
    } catch (SQLException alreadyBroken) {
      // The read fails either way.
    }
  }

  @Override
  public final void close() {
    Connection open = connection;
    try {
      if (open != null) {
        open.close();
      }
    } catch (SQLException alreadyBroken) {
      // Nothing was written, so nothing is lost.
    }
  }

  final Connection connection() {
    return requireNonNull(connection);
  }

  final boolean isOverdue() {
    return Duration.ofNanos(System.nanoTime() - started).compareTo(timeout) >= 0;
  }

  final SourceColumn column(String name, String select, Encoding encoding, int digits) {
    return new SourceColumn(name, select, encoding, digits, rows.zone());
  }

  /** The keys that are numbers, as SQL. */
  static Stream<String> numbers(Lookup lookup) {
    return lookup.keys().stream()
        .map(key -> ValueParser.anyNumber(new Value.Text(key, ZoneOffset.UTC)))
        .filter(Objects::nonNull)
        .map(number -> ValueText.plain(new Value.Num(number)));
  }

  static boolean isQuotable(Lookup lookup) {
    return lookup.keys().stream().allMatch(QUOTABLE.asMatchPredicate());
  }

  static Stream<String> quoted(Lookup lookup) {
    return lookup.keys().stream().map(key -> "'" + key + "'");
  }

  static String in(String expression, Stream<String> literals) {
    String list = literals.collect(Collectors.joining(","));
    return list.isEmpty() ? "1 = 0" : expression + " IN (" + list + ")";
  }

  private String from() {
    String query = rows.query();
    return query == null
        ? database.quoteTable(requireNonNull(rows.table())) + " AS compared"
        : "(" + query.replaceFirst(";[\\s;]*(--[^\\n']*\\s*)?$", "") + "\n) AS compared";
  }

  private RowsException failure(SQLException e) {
    String reason =
        isOverdue()
            ? "not finished after "
                + ConfigValues.formatDuration(timeout)
                + "; index the route key's column, or raise timeout"
            : String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    // SQLSTATE class 22 is data errors, whose text quotes a row's value that must not be shown.
    if (String.valueOf(e.getSQLState()).startsWith("22")) {
      reason = reason.replaceFirst("[\"'].*", "(a value)");
    }
    String source = rows.table() == null ? "a query" : rows.table();
    reason = reason.replaceFirst("^(ERROR: |FATAL: |\\(conn=\\d+\\) )", "");
    return new RowsException(
        "cannot read the %s rows (%s at %s): %s".formatted(side, source, database, reason), e);
  }
}
