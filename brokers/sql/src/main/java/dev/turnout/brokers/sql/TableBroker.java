package dev.turnout.brokers.sql;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DebouncedDepthCounter;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.TableCatalog;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.deadletters.DeadLetterRows;
import dev.turnout.brokers.sql.deadletters.JobsTableCounter;
import dev.turnout.brokers.sql.deadletters.TableDeadLetters;
import dev.turnout.brokers.sql.inspection.TableLatch;
import dev.turnout.brokers.sql.inspection.TableQueueInspector;
import dev.turnout.brokers.sql.inspection.TableRouteCheck;
import dev.turnout.brokers.sql.routing.TableSink;
import dev.turnout.brokers.sql.routing.TableSource;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A jobs table as a broker. A queue is a value of its queue column, so every name exists. */
final class TableBroker implements Broker {
  private final TableSettings settings;
  private final TableConnection connection;

  TableBroker(TableSettings settings) {
    this.settings = settings;
    connection = settings.connection(ConnectionPurpose.LOOKING);
  }

  @Override
  public List<Finding> check() {
    return TableRouteCheck.of(settings, connection);
  }

  @Override
  public void create(QueueRef queue) {
    String table = settings.mapping().table();
    boolean newFile = connection.fileIsMissing();
    connection.call(
        session -> {
          if (TableCatalog.columns(session, table).isEmpty()) {
            if (!TableRouteCheck.canCreate(settings)) {
              throw BrokerException.needsOperator(
                  connection.missing() + " Only the application knows its columns.", null);
            }
            if (newFile) {
              // With WAL, readers never block a writer. An existing file keeps its journal mode.
              session.execute("PRAGMA journal_mode = WAL");
            }
            TableCatalog.create(session, table);
          }
          return table;
        });
  }

  @Override
  public Source source(QueueRef queue) {
    boolean routed = queue.name().equals(settings.topology().source().name());
    return new TableSource(
        settings, queue, routed ? RowSchedule::movable : RowSchedule::ready, false);
  }

  @Override
  public Source backlog(QueueRef queue) {
    return new TableSource(settings, queue, RowSchedule::unheld, true);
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
    TableMapping mapping = settings.mapping();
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
    return new TableLatch(settings, connection, queue.name());
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    DeadLetterRows rows = new DeadLetterRows(settings.topology().format(), dlq.name());
    return new TableDeadLetters(
        settings.connection(ConnectionPurpose.LOOKING), rows, () -> rows.count(connection));
  }

  @Override
  public QueueState probe(QueueRef queue) {
    return connection.onTable(
        (session, table) -> new TableQueueInspector(session, table).measure(queue.name()));
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return new JobsTableCounter(connection, dlq, DebouncedDepthCounter.exact(() -> probe(dlq)));
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return metadata.length == 0
        ? new PlainMessage(body, Map.of(), Map.of())
        : RowMessage.restore(body, metadata);
  }

  @Override
  public void close() {
    connection.close();
  }
}
