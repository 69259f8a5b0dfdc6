package dev.turnout.brokers.sql.deadletters;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.formats.FailedMessage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Selects and reads the dead letters kept under a queue name in the jobs table itself. */
public record DeadLetterRows(Format format, String queue) implements TableDeadLetters.RowSelector {
  /**
   * A dead letter as its consumer should get it again, and the row that holds it. A replay moves
   * that row instead of inserting one, so it keeps its other columns and cannot be duplicated.
   */
  public record ReplayableRow(RowMessage row, Row dead, DeadLetterRows home, AtomicBoolean moved)
      implements Message {
    @Override
    public byte[] body() {
      return row.body();
    }

    @Override
    public Map<String, String> headers() {
      return row.headers();
    }

    @Override
    public Map<String, String> properties() {
      return row.properties();
    }

    @Override
    public byte[] metadata() {
      return row.metadata();
    }
  }

  @Override
  public SqlCondition where(JobsTable table) {
    return table.inQueue(queue).and(new RowSchedule(table, Instant.now()).free());
  }

  @Override
  public DeadLetter letter(JobsTable table, Row row) {
    RowMessage stored = row.message();
    FailureMarks.Unmarked unmarked = FailureMarks.unmarkBody(stored.body());
    Map<String, String> headers = new LinkedHashMap<>(stored.headers());
    FailureMarks marks =
        unmarked.marks() != null ? unmarked.marks() : FailureMarks.fromHeaders(headers);
    headers.keySet().removeAll(FailureMarks.NAMES);
    FailedMessage failure = FailedMessage.read(format, unmarked.body(), headers);
    Message revived =
        new ReplayableRow(
            stored.forReplay(failure.body(), failure.headers()), row, this, new AtomicBoolean());
    if (marks != null) {
      return marks.letter(row.label(), revived);
    }
    String counted = table.has(ColumnRole.ATTEMPTS) ? stored.property("attempts") : null;
    boolean hasCount = counted != null && counted.matches("[1-9]\\d{0,8}");
    return new DeadLetter(
        row.label(),
        revived,
        failure.time(),
        failure.reason(),
        hasCount ? Integer.valueOf(counted) : failure.attempts());
  }

  public long count(TableConnection connection) {
    return connection.onTable((session, table) -> session.count(table, where(table)));
  }
}
