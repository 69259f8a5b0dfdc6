package dev.turnout.rows.sources;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.connections.Database;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one side's rows. Failures throw {@link RowsException}. */
public interface RowSource extends AutoCloseable {
  /** Asks for the rows with one of these keys. A source may give other rows as well. */
  record Lookup(SourceColumn column, Set<String> keys) {}

  /** {@code reports} gives the rows reported for a table, and is used if there is no database. */
  static RowSource open(
      String side, Rows rows, Duration timeout, BiConsumer<String, Consumer<String>> reports) {
    Database database = rows.database();
    if (database == null) {
      return reported(rows, each -> reports.accept(requireNonNull(rows.table()), each));
    }
    SqlSource source =
        switch (database.dialect()) {
          case POSTGRESQL -> new PostgresSource(side, database, rows, timeout);
          case MYSQL -> new MySqlSource(side, database, rows, timeout);
          case SQLITE -> new SqliteSource(side, database, rows, timeout);
        };
    source.open();
    return source;
  }

  /** Rows that the shadow reported, each a JSON object. */
  static RowSource reported(Rows rows, Consumer<Consumer<String>> reported) {
    return new ReportedRowSource(rows, reported);
  }

  List<SourceColumn> columns();

  /** Streams {@link PackedRow} rows of these columns from one snapshot. */
  void read(List<SourceColumn> wanted, @Nullable Lookup lookup, Consumer<byte[]> each);

  /**
   * Streams a few rows of these columns, whatever their keys.
   *
   * @param counter a column to sort by, greatest first, which is newest first if it is a counter;
   *     reported rows always come newest first
   */
  void survey(
      List<SourceColumn> wanted, @Nullable SourceColumn counter, int most, Consumer<byte[]> each);

  /** From any thread: makes a running {@link #read} fail soon. */
  void abort();

  @Override
  void close();
}
