package dev.turnout.brokers.sql;

import dev.turnout.brokers.DeadLetter;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.sql.RowReader.Row;
import dev.turnout.messages.Failure;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Selects and reads the dead letters kept under a queue name in the jobs table itself. */
record DeadRows(Format format, String queue) implements RowLetterbox.Rows {
  /**
   * A dead letter as its consumer should get it again, and the row that holds it. A replay moves
   * that row instead of inserting one, so it keeps its other columns and cannot be duplicated.
   */
  record Revived(RowMessage row, Row dead, DeadRows home, AtomicBoolean moved) implements Message {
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
  public Condition where(JobsTable table) {
    return table.inQueue(queue).and(new Schedule(table, Instant.now()).free());
  }

  @Override
  public DeadLetter letter(JobsTable table, Row row) {
    RowMessage stored = row.message();
    FailureMarks.Unmarked unmarked = FailureMarks.unmarkBody(stored.body());
    Map<String, String> headers = new LinkedHashMap<>(stored.headers());
    FailureMarks marks =
        unmarked.marks() != null ? unmarked.marks() : FailureMarks.fromHeaders(headers);
    headers.keySet().removeAll(FailureMarks.NAMES);
    Failure failure = Failure.read(format, unmarked.body(), headers);
    Message revived =
        new Revived(stored.anew(failure.body(), failure.headers()), row, this, new AtomicBoolean());
    if (marks != null) {
      return marks.letter(row.label(), revived);
    }
    String counted = table.has(Role.ATTEMPTS) ? stored.property("attempts") : null;
    boolean hasCount = counted != null && counted.matches("[1-9]\\d{0,8}");
    return new DeadLetter(
        row.label(),
        revived,
        failure.time(),
        failure.reason(),
        hasCount ? Integer.valueOf(counted) : failure.attempts());
  }

  long count(Link link) {
    return link.onTable((session, table) -> session.count(table, where(table)));
  }
}
