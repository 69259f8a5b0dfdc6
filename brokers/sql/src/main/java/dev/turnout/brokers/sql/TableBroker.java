package dev.turnout.brokers.sql;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.DeadLetters;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.Sink;
import dev.turnout.brokers.Source;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A jobs table as a broker. A queue is a value of its queue column, so every name exists. */
final class TableBroker implements Broker {
  private final TableSettings settings;
  private final Link link;

  TableBroker(TableSettings settings) {
    this.settings = settings;
    link = new Link(settings.database(), settings.mapping(), Purpose.LOOKING);
  }

  @Override
  public List<Finding> check() {
    return TableCheck.of(settings, link);
  }

  @Override
  public void create(QueueRef queue) {
    String table = settings.mapping().table();
    boolean newFile = link.fileIsMissing();
    link.call(
        session -> {
          if (Catalog.columns(session, table).isEmpty()) {
            if (!TableCheck.canCreate(settings)) {
              throw BrokerException.needsOperator(
                  link.missing() + " Only the application knows its columns.", null);
            }
            if (newFile) {
              // With WAL, readers never block a writer. An existing file keeps its journal mode.
              session.execute("PRAGMA journal_mode = WAL");
            }
            Catalog.create(session, table);
          }
          return table;
        });
  }

  @Override
  public Source source(QueueRef queue) {
    boolean routed = queue.name().equals(settings.topology().source().name());
    return new TableSource(settings, queue, routed ? Schedule::movable : Schedule::ready, false);
  }

  @Override
  public Source backlog(QueueRef queue) {
    return new TableSource(settings, queue, Schedule::unheld, true);
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new TableSink(settings, queue, false);
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return new TableSink(settings, queue, true);
  }

  @Override
  public BooleanSupplier drained(QueueRef queue) {
    Mapping mapping = settings.mapping();
    if (mapping.waiting().isEmpty() || !mapping.running().isEmpty()) {
      return Broker.super.drained(queue);
    }
    return () -> {
      throw BrokerException.needsOperator(
          "A running row of %s looks like a finished one; set `running` under `table`."
              .formatted(mapping.table()),
          null);
    };
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new TableLatch(settings, link, queue.name());
  }

  @Override
  public Letterbox letterbox(QueueRef dlq) {
    DeadRows rows = new DeadRows(settings.topology().format(), dlq.name());
    return new RowLetterbox(
        new Link(settings.database(), settings.mapping(), Purpose.LOOKING),
        rows,
        () -> rows.count(link));
  }

  @Override
  public QueueState probe(QueueRef queue) {
    return link.onTable((session, table) -> new TableProbe(session, table).measure(queue.name()));
  }

  @Override
  public DeadLetters deadLetters(QueueRef dlq) {
    DeadLetters byDepth = Broker.super.deadLetters(dlq);
    return cursor ->
        link.onTable(
            (session, table) ->
                table.column(Role.ID).isInteger()
                    ? new NewRows(session, table, List.of(dlq.name()), true)
                        .since(cursor, row -> NewRows.Owner.THIS_SIDE)
                    : byDepth.since(cursor));
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return metadata.length == 0
        ? new PlainMessage(body, Map.of(), Map.of())
        : RowMessage.restore(body, metadata);
  }

  @Override
  public void close() {
    link.close();
  }
}
