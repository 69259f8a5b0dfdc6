package dev.turnout.brokers.sql.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.brokers.sql.client.BisectingWriter;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.JobsColumn;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.RowWriter;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.client.TimeColumn;
import dev.turnout.brokers.sql.deadletters.DeadLetterRows.ReplayableRow;
import dev.turnout.brokers.sql.deadletters.RowReplayer;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import java.nio.charset.CharacterCodingException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts new rows, which keep every column but the id, the queue and the reservation. A live sink
 * also keeps an id that the application chose, and moves a dead letter that is in this table.
 */
public final class TableSink implements Sink {
  private static final Logger LOG = LoggerFactory.getLogger(TableSink.class);

  /** Short transactions, because on SQLite each one keeps every other writer waiting. */
  private static final int STEP_ROWS = 250;

  private static final SendResult BUSY = new SendResult.Refused("the table is locked");

  private final TableConnection connection;
  private final String queue;

  private final boolean live;
  private final boolean shadow;
  private boolean warned;

  public TableSink(TableSettings settings, QueueRef queue, boolean live) {
    this.live = live;
    connection = settings.connection(ConnectionPurpose.INSERTING);
    this.queue = queue.name();
    shadow = settings.topology().isShadow(queue.name());
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    List<SendResult> results = new ArrayList<>();
    SendResult stop = null;
    while (results.size() < messages.size()) {
      List<Message> step =
          messages.subList(results.size(), Math.min(messages.size(), results.size() + STEP_ROWS));
      try {
        results.addAll(stop == null ? write(step) : Collections.nCopies(step.size(), stop));
        if (results.get(results.size() - 1).equals(BUSY)) {
          stop = BUSY;
        }
      } catch (BrokerException e) {
        String reason = String.valueOf(e.getMessage());
        results.addAll(Collections.nCopies(step.size(), new SendResult.Unknown(reason)));
        stop = new SendResult.Refused(reason);
      }
    }
    return CompletableFuture.completedFuture(results);
  }

  private List<SendResult> write(List<Message> step) {
    return connection.onTable(
        (session, table) ->
            shadow && !markAsShadow(session, table, step.get(0))
                ? Collections.nCopies(step.size(), BUSY)
                : write(session, table, step, queue));
  }

  private List<SendResult> write(SqlSession session, JobsTable table, List<Message> rows, String to)
      throws SQLException {
    return new BisectingWriter<Message>(session, some -> insert(session, table, some, to), BUSY)
        .all(rows, message -> to);
  }

  /** Adds the shadow mark if missing, as after the table is emptied. False while it is locked. */
  private boolean markAsShadow(SqlSession session, JobsTable table, Message copy)
      throws SQLException {
    ShadowMarkRows marks = new ShadowMarkRows(session, table);
    if (marks.find(queue).isPresent()) {
      return true;
    }
    SendResult result = new SendResult.Refused("the queue column takes only certain values");
    for (Message form :
        marks.areAllowed() ? ShadowMarkRows.forms(queue, copy) : List.<Message>of()) {
      result = write(session, table, List.of(form), ShadowMarkRows.QUEUE).get(0);
      if (result instanceof SendResult.Confirmed || result.equals(BUSY)) {
        return !result.equals(BUSY);
      }
    }
    if (!warned) {
      warned = true;
      LOG.warn(
          "Nothing keeps a live worker off queue {}, since a row in queue {} cannot be added: {}.",
          queue,
          ShadowMarkRows.QUEUE,
          SendResult.reasonOf(result));
    }
    return true;
  }

  private List<SendResult> insert(
      SqlSession session, JobsTable table, List<Message> messages, String to) throws SQLException {
    Instant now = Instant.now();
    SendResult[] results = new SendResult[messages.size()];
    // Neighbours with the same columns share a statement, which keeps the messages' order.
    TreeMap<Integer, Map<JobsColumn, @Nullable Object>> run = new TreeMap<>();
    Map<Integer, ReplayableRow> letters = new TreeMap<>();
    for (int i = 0; i < results.length; i++) {
      Message message = messages.get(i);
      if (live && message instanceof ReplayableRow letter) {
        letters.put(i, letter);
        continue;
      }
      Map<JobsColumn, @Nullable Object> values;
      try {
        Message row = message instanceof ReplayableRow letter ? letter.row() : message;
        values = values(session, table, row, now);
        values.put(table.column(ColumnRole.QUEUE), to);
      } catch (CharacterCodingException e) {
        results[i] = RowWriter.NOT_TEXT;
        continue;
      }
      if (!run.isEmpty() && !run.firstEntry().getValue().keySet().equals(values.keySet())) {
        flush(new RowWriter(session, table), run, results);
      }
      run.put(i, values);
    }
    if (!run.isEmpty()) {
      flush(new RowWriter(session, table), run, results);
    }
    Iterator<SendResult> revived =
        new RowReplayer(session, table, to, now).of(List.copyOf(letters.values())).iterator();
    letters.keySet().forEach(place -> results[place] = revived.next());
    table.wake(session, to);
    return List.of(results);
  }

  private Map<JobsColumn, @Nullable Object> values(
      SqlSession session, JobsTable table, Message message, Instant now)
      throws CharacterCodingException {
    Map<JobsColumn, @Nullable Object> values = new LinkedHashMap<>();
    for (JobsColumn column : table.columns()) {
      if (message instanceof RowMessage row) {
        values.put(column, row.value(column));
      } else if (message.property(column.name()) != null) {
        values.put(column, message.property(column.name()));
      }
    }
    if (!(message instanceof RowMessage)) {
      addDefaults(table, message, now, values);
    }
    values.put(
        table.column(ColumnRole.PAYLOAD), new RowWriter(session, table).payload(message.body()));
    JobsColumn id = table.column(ColumnRole.ID);
    if (!live || !(message instanceof RowMessage)) {
      values.put(id, newId(id));
    }
    values
        .keySet()
        .removeIf(
            column ->
                column.computed()
                    || table.plays(column, ColumnRole.RESERVED)
                    || (column.equals(id) && (id.hasDefault() || id.isNumber())));
    return values;
  }

  private static void addDefaults(
      JobsTable table, Message message, Instant now, Map<JobsColumn, @Nullable Object> values) {
    for (ColumnRole role : List.of(ColumnRole.DUE, ColumnRole.CREATED)) {
      TimeColumn time = table.time(role);
      if (time != null) {
        values.putIfAbsent(
            table.column(role), time.value(new RowSchedule(table, now).passed(time)));
      }
    }
    if (table.has(ColumnRole.ATTEMPTS)) {
      values.putIfAbsent(table.column(ColumnRole.ATTEMPTS), 0);
    }
    if (table.has(ColumnRole.HEADERS)) {
      values.put(table.column(ColumnRole.HEADERS), Json.write(message.headers()));
    }
    table.mapping().waiting().forEach((name, v) -> values.put(table.find(name).orElseThrow(), v));
  }

  /** For tables whose ids the application chooses. */
  private static Object newId(JobsColumn id) {
    String uuid = UUID.randomUUID().toString();
    return id.isBinary() ? HexFormat.of().parseHex(uuid.replace("-", "")) : uuid;
  }

  /** Inserts the rows, which are keyed by their places in the results, and forgets them. */
  private static void flush(
      RowWriter writer, Map<Integer, Map<JobsColumn, @Nullable Object>> run, SendResult[] results)
      throws SQLException {
    Iterator<String> ids = writer.insert(List.copyOf(run.values())).iterator();
    for (int place : run.keySet()) {
      results[place] = new SendResult.Confirmed(ids.hasNext() ? ids.next() : null);
    }
    run.clear();
  }

  @Override
  public void close() {
    connection.close();
  }
}
