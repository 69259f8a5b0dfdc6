package dev.turnout.brokers.sql.deadletters;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.RowReader;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.deadletters.DeadLetterRows.ReplayableRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads a table's dead letters in the order of their ids. Reading locks nothing. */
public final class TableDeadLetters implements DeadLetterReader {
  private static final int PAGE_ROWS = 200;

  /** Selects the rows of a table that are dead letters, and parses them. */
  interface RowSelector {
    SqlCondition where(JobsTable table);

    /** Null for a row that is another side's. */
    @Nullable DeadLetter letter(JobsTable table, Row row);
  }

  private final TableConnection connection;
  private final RowSelector rows;
  private final long size;
  private final Map<String, Row> given = new HashMap<>();

  /** The highest id when the pass began, so that a letter that fails again does not come twice. */
  private final @Nullable Object end;

  private @Nullable Object after;

  /** Closes the connection when it is closed itself. */
  public TableDeadLetters(TableConnection connection, RowSelector rows, LongSupplier count) {
    this.connection = connection;
    this.rows = rows;
    try {
      List<Object> highest =
          connection.onTable(
              (session, table) -> new RowReader(session, table).highestId(rows.where(table)));
      end = highest.isEmpty() ? null : highest.get(0);
      size = count.getAsLong();
    } catch (BrokerException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean keepsIds() {
    return rows instanceof DeadLetterRows;
  }

  @Override
  public List<DeadLetter> next() {
    given.clear();
    Object last = end;
    return last == null
        ? List.of()
        : connection.onTable((session, table) -> page(session, table, last));
  }

  private List<DeadLetter> page(SqlSession session, JobsTable table, Object last)
      throws SQLException {
    List<DeadLetter> letters = new ArrayList<>();
    SqlCondition all = rows.where(table).and(table.sql(ColumnRole.ID) + " <= ?", last);
    while (letters.isEmpty()) {
      SqlCondition rest = after == null ? all : all.and(table.sql(ColumnRole.ID) + " > ?", after);
      List<Row> page = new RowReader(session, table).read(rest, PAGE_ROWS);
      if (page.isEmpty()) {
        break;
      }
      for (Row row : page) {
        after = row.id();
        DeadLetter letter = rows.letter(table, row);
        if (letter != null) {
          letters.add(letter);
          given.put(letter.id(), row);
        }
      }
    }
    return letters;
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    // A row that was moved out may have failed again and be back under the same id.
    List<Row> gone =
        letters.stream()
            .filter(each -> !(each.message() instanceof ReplayableRow row && row.moved().get()))
            .map(each -> requireNonNull(given.get(each.id())))
            .toList();
    if (!gone.isEmpty()) {
      connection.inTransaction(
          (session, table) -> {
            LockedRows locked = new LockedRows(session, table);
            return locked.delete(locked.lock(gone, rows.where(table)));
          });
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
