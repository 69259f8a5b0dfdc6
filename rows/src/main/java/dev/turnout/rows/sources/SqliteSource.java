package dev.turnout.rows.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.connections.Database;
import dev.turnout.rows.values.Uuids;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteOpenMode;

/** Reads SQLite, where each value has a type of its own. */
final class SqliteSource extends SqlSource {
  /** A {@link Encoding#TAGGED} value's first byte is an index into this list. */
  static final List<Encoding> TAGS = List.of(Encoding.TEXT, Encoding.DECIMAL_TEXT, Encoding.BINARY);

  private static final int STEPS_BETWEEN_CHECKS = 100_000;

  private volatile boolean aborted;

  SqliteSource(String side, Database database, Rows rows, Duration timeout) {
    super(side, database, rows, timeout);
  }

  @Override
  Map<String, String> driverProperties() {
    return Map.of(
        "open_mode", String.valueOf(SQLiteOpenMode.READONLY.flag), "limit_sql_length", "100000000");
  }

  @Override
  void prepare(Connection opened, Statement statement) throws SQLException {
    ProgressHandler.setHandler(
        opened,
        STEPS_BETWEEN_CHECKS,
        new ProgressHandler() {
          @Override
          protected int progress() {
            return aborted || isOverdue() ? 1 : 0;
          }
        });
  }

  @Override
  SourceColumn describe(ResultSetMetaData metadata, int index) throws SQLException {
    String name = metadata.getColumnLabel(index);
    return column(name, database.quote(name), Encoding.TAGGED, 0);
  }

  @Override
  @Nullable String condition(Lookup lookup) {
    if (!isQuotable(lookup)) {
      return null;
    }
    Stream<String> blobs =
        Stream.concat(
                lookup.keys().stream().map(key -> HexFormat.of().formatHex(key.getBytes(UTF_8))),
                lookup.keys().stream()
                    .filter(key -> key.equals(Uuids.of(key)))
                    .map(uuid -> uuid.replace("-", "")))
            .map(hex -> "x'" + hex + "'");
    return in(
        lookup.column().select(),
        Stream.of(quoted(lookup), numbers(lookup), blobs).flatMap(literals -> literals));
  }

  @Override
  void stream(String sql, List<SourceColumn> wanted, Consumer<byte[]> each) throws SQLException {
    try (Statement statement = connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      byte[][] fields = new byte[wanted.size()][];
      while (result.next()) {
        for (int field = 0; field < fields.length; field++) {
          fields[field] = field(result, field + 1);
        }
        each.accept(PackedRow.of(fields));
      }
    }
  }

  @Override
  public void abort() {
    aborted = true;
  }

  private static byte @Nullable [] field(ResultSet result, int index) throws SQLException {
    Object value = result.getObject(index);
    if (value == null) {
      return null;
    } else if (value instanceof byte[] bytes) {
      return tagged(Encoding.BINARY, bytes);
    } else if (value instanceof String text) {
      boolean damaged = text.indexOf('\uFFFD') >= 0;
      return tagged(Encoding.TEXT, damaged ? result.getBytes(index) : text.getBytes(UTF_8));
    }
    // Java 17's own Double.toString is not always the shortest form.
    String number =
        value instanceof Double real ? NumberOutput.toString(real, true) : value.toString();
    return tagged(Encoding.DECIMAL_TEXT, number.getBytes(UTF_8));
  }

  private static byte[] tagged(Encoding encoding, byte[] bytes) {
    return ByteBuffer.allocate(1 + bytes.length)
        .put((byte) TAGS.indexOf(encoding))
        .put(bytes)
        .array();
  }
}
