package dev.turnout.brokers.sql;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.PollingSource;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.brokers.sql.RowReader.Row;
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
final class TableSource extends PollingSource {
  private static final Logger LOG = LoggerFactory.getLogger(TableSource.class);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final int BATCH_ROWS = LockedRows.MOST_ROWS;

  private static final long SWEEP_NANOS = Duration.ofSeconds(1).toNanos();

  private final Link link;
  // Reads the next batch of a backlog while the previous batch is being written.
  private final Link second;
  private final Mover mover;
  private final String queue;
  private final Stopwatch heldBack = new Stopwatch();
  private final boolean reclaims;
  private final boolean inOrder;
  private final Function<Schedule, String> takeable;

  // Reading on from the last id saves the database a scan of every row already moved. Ids can
  // commit out of order and rows fall due, so each sweep is short and the next starts at the front.
  private @Nullable Object lastId;
  private long sweepEnd;
  private @Nullable TableBatch last;

  /**
   * @param takeable the SQL condition for the rows that may be taken
   * @param reclaims whether a move also undoes what the queue's consumers did to a row
   */
  TableSource(
      TableSettings settings,
      QueueRef queue,
      Function<Schedule, String> takeable,
      boolean reclaims) {
    super(settings.poll());
    this.reclaims = reclaims;
    inOrder = settings.inOrder();
    link = new Link(settings.database(), settings.mapping(), Purpose.MOVING);
    second = new Link(settings.database(), settings.mapping(), Purpose.MOVING);
    mover = new Mover(link);
    this.queue = queue.name();
    this.takeable = takeable;
    try {
      link.onTable((session, table) -> table);
    } catch (BrokerException e) {
      link.close();
      throw e;
    }
  }

  @Override
  protected @Nullable Look look() {
    heldBack.runWhile(last != null && last.isCutShort());
    if (heldBack.isOver(PATIENCE)) {
      heldBack.start();
      LOG.warn("A locked row of queue {} holds back later ones, to keep the order.", queue);
    }
    List<Row> rows = isSweeping() ? read(link, lastId) : List.of();
    if (rows.isEmpty()) {
      rows = read(link, null);
      sweepEnd = System.nanoTime() + SWEEP_NANOS;
    }

    return batch(rows);
  }

  @Override
  protected @Nullable Look lookAhead() {
    return isSweeping() ? batch(read(second, lastId)) : null;
  }

  private boolean isSweeping() {
    return lastId != null && last != null && !last.isCutShort() && System.nanoTime() - sweepEnd < 0;
  }

  private @Nullable Look batch(List<Row> rows) {
    lastId = rows.size() < BATCH_ROWS ? null : rows.get(rows.size() - 1).id();
    last = rows.isEmpty() ? null : new TableBatch(mover, this::takeable, reclaims, inOrder, rows);
    return last;
  }

  private List<Row> read(Link through, @Nullable Object after) {
    return through.onTable(
        (session, table) -> {
          Condition all = takeable(table);
          return new RowReader(session, table)
              .readUpToLimit(
                  after == null ? all : all.and(table.sql(Role.ID) + " > ?", after), BATCH_ROWS);
        });
  }

  private Condition takeable(JobsTable table) {
    return table.inQueue(queue).and(takeable.apply(new Schedule(table, Instant.now())));
  }

  @Override
  public void close() {
    mover.close();
    second.close();
  }
}
