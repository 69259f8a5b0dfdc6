package dev.turnout.brokers.sql;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Sink;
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
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts new rows, which keep every column but the id, the queue and the reservation. A live sink
 * also keeps an id that the application chose, and moves a dead letter that is in this table.
 */
final class TableSink implements Sink {
  private static final Logger LOG = LoggerFactory.getLogger(TableSink.class);

  /** Short transactions, because on SQLite each one keeps every other writer waiting. */
  private static final int STEP_ROWS = 250;

  private static final SendResult BUSY = new SendResult.Refused("the table is locked");

  private final Link link;
  private final String queue;

  private final boolean live;
  private final boolean shadow;
  private boolean warned;

  TableSink(TableSettings settings, QueueRef queue, boolean live) {
    this.live = live;
    link = new Link(settings.database(), settings.mapping(), Purpose.INSERTING);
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
    return link.onTable(
        (session, table) ->
            shadow && !markAsShadow(session, table, step.get(0))
                ? Collections.nCopies(step.size(), BUSY)
                : write(session, table, step, queue));
  }

  private List<SendResult> write(Session session, JobsTable table, List<Message> rows, String to)
      throws SQLException {
    return new Writes<Message>(session, some -> insert(session, table, some, to), BUSY)
        .all(rows, message -> to);
  }

  /** Adds the shadow mark if missing, as after the table is emptied. False while it is locked. */
  private boolean markAsShadow(Session session, JobsTable table, Message copy) throws SQLException {
    ShadowRows marks = new ShadowRows(session, table);
    if (marks.find(queue).isPresent()) {
      return true;
    }
    SendResult result = new SendResult.Refused("the queue column takes only certain values");
    for (Message form : marks.areAllowed() ? ShadowRows.forms(queue, copy) : List.<Message>of()) {
      result = write(session, table, List.of(form), ShadowRows.QUEUE).get(0);
      if (result instanceof SendResult.Confirmed || result.equals(BUSY)) {
        return !result.equals(BUSY);
      }
    }
    if (!warned) {
      warned = true;
      LOG.warn(
          "Nothing keeps a live worker off queue {}, since a row in queue {} cannot be added: {}.",
          queue,
          ShadowRows.QUEUE,
          SendResult.reasonOf(result));
    }
    return true;
  }

  private List<SendResult> insert(
      Session session, JobsTable table, List<Message> messages, String to) throws SQLException {
    Instant now = Instant.now();
    SendResult[] results = new SendResult[messages.size()];
    // Neighbours with the same columns share a statement, which keeps the messages' order.
    List<Map<Column, @Nullable Object>> run = new ArrayList<>();
    List<Integer> places = new ArrayList<>();
    List<DeadRows.Revived> letters = new ArrayList<>();
    List<Integer> letterPlaces = new ArrayList<>();
    for (int i = 0; i < results.length; i++) {
      Message message = messages.get(i);
      if (live && message instanceof DeadRows.Revived letter) {
        letters.add(letter);
        letterPlaces.add(i);
        continue;
      }
      Map<Column, @Nullable Object> values;
      try {
        values =
            values(
                session,
                table,
                message instanceof DeadRows.Revived letter ? letter.row() : message,
                now);
        values.put(table.column(Role.QUEUE), to);
      } catch (CharacterCodingException e) {
        results[i] = RowWriter.NOT_TEXT;
        continue;
      }
      if (!run.isEmpty() && !run.get(0).keySet().equals(values.keySet())) {
        flush(session, table, run, places, results);
      }
      run.add(values);
      places.add(i);
    }
    if (!run.isEmpty()) {
      flush(session, table, run, places, results);
    }
    Iterator<SendResult> revived = new Revival(session, table, to, now).of(letters).iterator();
    letterPlaces.forEach(place -> results[place] = revived.next());
    table.wake(session, to);
    return List.of(results);
  }

  private Map<Column, @Nullable Object> values(
      Session session, JobsTable table, Message message, Instant now)
      throws CharacterCodingException {
    Map<Column, @Nullable Object> values = new LinkedHashMap<>();
    for (Column column : table.columns()) {
      if (message instanceof RowMessage row) {
        values.put(column, row.value(column));
      } else if (message.property(column.name()) != null) {
        values.put(column, message.property(column.name()));
      }
    }
    if (!(message instanceof RowMessage)) {
      addDefaults(table, message, now, values);
    }
    values.put(table.column(Role.PAYLOAD), new RowWriter(session, table).payload(message.body()));
    Column id = table.column(Role.ID);
    if (!live || !(message instanceof RowMessage)) {
      values.put(id, newId(id));
    }
    values
        .keySet()
        .removeIf(
            column ->
                column.computed()
                    || table.plays(column, Role.RESERVED)
                    || (column.equals(id) && (id.filled() || id.isNumber())));
    return values;
  }

  private static void addDefaults(
      JobsTable table, Message message, Instant now, Map<Column, @Nullable Object> values) {
    for (Role role : List.of(Role.DUE, Role.CREATED)) {
      TimeColumn time = table.time(role);
      if (time != null) {
        values.putIfAbsent(table.column(role), time.value(now));
      }
    }
    if (table.has(Role.ATTEMPTS)) {
      values.putIfAbsent(table.column(Role.ATTEMPTS), 0);
    }
    if (table.has(Role.HEADERS)) {
      values.put(table.column(Role.HEADERS), RowMessage.toJson(message.headers()));
    }
    table.mapping().waiting().forEach((name, v) -> values.put(table.find(name).orElseThrow(), v));
  }

  /** For tables whose ids the application chooses. */
  private static Object newId(Column id) {
    String uuid = UUID.randomUUID().toString();
    return id.isBinary() ? HexFormat.of().parseHex(uuid.replace("-", "")) : uuid;
  }

  private static void flush(
      Session session,
      JobsTable table,
      List<Map<Column, @Nullable Object>> run,
      List<Integer> places,
      SendResult[] results)
      throws SQLException {
    List<String> ids = new RowWriter(session, table).insert(run);
    for (int i = 0; i < places.size(); i++) {
      results[places.get(i)] = new SendResult.Confirmed(ids.isEmpty() ? null : ids.get(i));
    }
    run.clear();
    places.clear();
  }

  @Override
  public void close() {
    link.close();
  }
}
