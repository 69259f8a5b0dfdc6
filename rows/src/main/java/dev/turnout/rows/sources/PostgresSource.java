package dev.turnout.rows.sources;

import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.connections.Database;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads PostgreSQL with binary COPY, whose rows already have the layout of {@link PackedRow}. */
final class PostgresSource extends SqlSource {
  private static final int HEADER_BYTES = 19;
  private static final Pattern UUID_FORM =
      Pattern.compile("'\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}'");

  PostgresSource(String side, Database database, Rows rows, Duration timeout) {
    super(side, database, rows, timeout);
  }

  @Override
  Map<String, String> driverProperties() {
    return Map.of();
  }

  // SET LOCAL, so that a pooler such as PgBouncer hands nothing on to other clients.
  @Override
  void prepare(Connection opened, Statement statement) throws SQLException {
    opened.setAutoCommit(false);
    statement.execute(
        "SET TRANSACTION READ ONLY; SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3;"
            + " SET LOCAL IntervalStyle = 'postgres'; SET LOCAL synchronize_seqscans = off;"
            + " SET LOCAL idle_in_transaction_session_timeout = 0;"
            + " SET LOCAL statement_timeout = "
            + Math.min(timeout.toMillis(), Integer.MAX_VALUE));
  }

  @Override
  SourceColumn describe(ResultSetMetaData metadata, int index) throws SQLException {
    String name = metadata.getColumnLabel(index);
    String quoted = database.quote(name);
    if (metadata.getColumnType(index) == Types.ARRAY) {
      Encoding encoding = arrayEncoding(metadata.getColumnTypeName(index));
      int digits = encoding == Encoding.TIME_ARRAY ? metadata.getScale(index) : 0;
      return column(name, "to_json(" + quoted + ")::text", encoding, digits);
    }
    return switch (metadata.getColumnTypeName(index)) {
      case "int2", "int4", "int8", "smallserial", "serial", "bigserial" ->
          column(name, quoted + "::int8", Encoding.PG_INT8, 0);
      case "numeric", "money" -> column(name, quoted + "::numeric", Encoding.PG_NUMERIC, 0);
      case "float4", "float8" -> column(name, quoted + "::text", Encoding.DECIMAL_TEXT, 0);
      case "bool" -> column(name, quoted + "::bool", Encoding.PG_BOOL, 0);
      case "timestamp" ->
          column(name, quoted + "::timestamp", Encoding.PG_TIMESTAMP, metadata.getScale(index));
      case "timestamptz" ->
          column(name, quoted + "::timestamptz", Encoding.PG_TIMESTAMPTZ, metadata.getScale(index));
      case "date" -> column(name, quoted + "::text", Encoding.DATE_TEXT, 0);
      case "time", "interval" -> column(name, quoted + "::text", Encoding.SPAN_TEXT, 0);
      case "bit" -> column(name, quoted + "::text", Encoding.BIT_TEXT, 0);
      case "varbit" -> column(name, quoted + "::text", Encoding.VARBIT_TEXT, 0);
      case "json", "jsonb" -> column(name, quoted + "::text", Encoding.JSON_TEXT, 0);
      case "uuid" -> column(name, quoted + "::text", Encoding.UUID_TEXT, 0);
      case "bytea" -> column(name, quoted + "::bytea", Encoding.BINARY, 0);
      // A cast to text would add the mask to a single address.
      case "inet" -> column(name, "abbrev(" + quoted + ")", Encoding.TEXT, 0);
      default -> column(name, quoted + "::text", Encoding.TEXT, 0);
    };
  }

  private static Encoding arrayEncoding(String type) {
    return switch (type) {
      case "_timestamp", "_timestamptz" -> Encoding.TIME_ARRAY;
      case "_time", "_interval" -> Encoding.SPAN_ARRAY;
      case "_bit" -> Encoding.BIT_ARRAY;
      case "_json", "_jsonb" -> Encoding.JSON_TEXT;
      default -> Encoding.ARRAY;
    };
  }

  @Override
  @Nullable String condition(Lookup lookup) {
    String name = database.quote(lookup.column().name());
    return switch (lookup.column().encoding()) {
      // One literal that is no bigint would turn the comparison numeric, and lose the index.
      case PG_INT8 ->
          in(
              name,
              numbers(lookup).filter(n -> !n.contains(".") && new BigInteger(n).bitLength() < 64));
      case PG_NUMERIC -> in(lookup.column().select(), numbers(lookup));
      case UUID_TEXT -> in(name, quoted(lookup).filter(UUID_FORM.asMatchPredicate()));
      case TEXT -> isQuotable(lookup) ? in(lookup.column().select(), quoted(lookup)) : null;
      default -> null;
    };
  }

  @Override
  void stream(String sql, List<SourceColumn> wanted, Consumer<byte[]> each) throws SQLException {
    CopyOut copy =
        connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY (" + sql + ") TO STDOUT (FORMAT binary)");
    // The server sends one row a message; the first has the header before it.
    byte[] first = copy.readFromCopy();
    byte[] row = Arrays.copyOfRange(first, HEADER_BYTES, first.length);
    for (; row != null; row = copy.readFromCopy()) {
      boolean trailer = row.length == Short.BYTES;
      if (!trailer) {
        each.accept(row);
      }
    }
  }
}
