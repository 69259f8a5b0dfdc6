package dev.turnout.brokers.sql.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.ReservationWatch;
import dev.turnout.brokers.sql.client.RowReader;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a queue's rows without locking or marking them, so a router that dies or hangs holds
 * nothing. Whether a row is still there to take is decided when its batch changes it.
 */
public final class TableSource extends PollingSource {
  private static final Logger LOG = LoggerFactory.getLogger(TableSource.class);
  private static final Duration WARN_AFTER = Duration.ofSeconds(10);
  private static final int BATCH_ROWS = LockedRows.MOST_ROWS;

  private static final long SWEEP_NANOS = Duration.ofSeconds(1).toNanos();

  private final TableConnection connection;
  // Reads the next batch of a backlog while the previous batch is being written.
  private final TableConnection second;
  private final TableWriteThread writeThread;
  private final String queue;
  private final Stopwatch heldBack = new Stopwatch();
  private final boolean reclaims;
  private final boolean inOrder;
  private final Function<RowSchedule, String> takeable;

  // Reading on from the last id saves the database a scan of every row already moved. Ids can
  // commit out of order and rows fall due, so each sweep is short and the next starts at the front.
  private @Nullable Object lastId;
  private long sweepEnd;
  private @Nullable TableBatch last;

  /**
   * @param takeable the SQL condition for the rows that may be taken
   * @param reclaims whether a move also undoes what the queue's consumers did to a row
   */
  public TableSource(
      TableSettings settings,
      QueueRef queue,
      Function<RowSchedule, String> takeable,
      boolean reclaims) {
    super(settings.poll());
    this.reclaims = reclaims;
    inOrder = settings.topology().orderRequested();
    connection = settings.connection(ConnectionPurpose.MOVING);
    second = settings.connection(ConnectionPurpose.MOVING);
    writeThread = new TableWriteThread(connection);
    this.queue = queue.name();
    this.takeable = takeable;
    try {
      connection.onTable((session, table) -> table);
    } catch (BrokerException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  protected @Nullable PolledBatch readBatch() {
    heldBack.runWhile(last != null && last.isCutShort());
    if (heldBack.isOver(WARN_AFTER)) {
      heldBack.start();
      LOG.warn("A locked row of queue {} holds back later ones, to keep the order.", queue);
    }
    List<Row> rows = isSweeping() ? read(connection, lastId) : List.of();
    if (rows.isEmpty()) {
      rows = read(connection, null);
      sweepEnd = System.nanoTime() + SWEEP_NANOS;
    }

    return batch(rows);
  }

  @Override
  protected @Nullable PolledBatch readAhead() {
    return isSweeping() ? batch(read(second, lastId)) : null;
  }

  private boolean isSweeping() {
    return lastId != null && last != null && !last.isCutShort() && System.nanoTime() - sweepEnd < 0;
  }

  private @Nullable PolledBatch batch(List<Row> rows) {
    lastId = rows.size() < BATCH_ROWS ? null : rows.get(rows.size() - 1).id();
    last =
        rows.isEmpty()
            ? null
            : new TableBatch(writeThread, this::takeable, reclaims, inOrder, rows);
    return last;
  }

  private List<Row> read(TableConnection through, @Nullable Object after) {
    return through.onTable(
        (session, table) -> {
          ReservationWatch.of(table, queue).look(session, table);
          SqlCondition all = takeable(table);
          return new RowReader(session, table)
              .readUpToLimit(
                  after == null ? all : all.and(table.sql(ColumnRole.ID) + " > ?", after),
                  BATCH_ROWS);
        });
  }

  private SqlCondition takeable(JobsTable table) {
    String byClock = takeable.apply(new RowSchedule(table, Instant.now()));
    return table.inQueue(queue).and(ReservationWatch.of(table, queue).orAbandoned(table, byClock));
  }

  @Override
  public void close() {
    writeThread.close();
    second.close();
  }
}
