package dev.turnout.brokers.sql.deadletters;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableMapping;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowReader;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.deadletters.NewRowCounter.Owner;
import dev.turnout.connections.Database;
import dev.turnout.messages.Side;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One side's rows in Laravel's {@code failed_jobs} or in Symfony's Doctrine failure transport.
 * Thread-safe. It connects when it is first read, and again after a failure.
 */
public final class FailureTable implements DeadLetterCounter, AutoCloseable {
  private final Database database;
  private final TableMapping mapping;
  private final TableConnection connection;
  private final FailureTableRows rows;

  /** Caches by id and time whether a Symfony row is this side's, which only its body shows. */
  private Map<String, Boolean> owned = Map.of();

  /**
   * @param queue what marks this side's rows, where that is not the name of the side's queue: a
   *     value of the table's queue column, or the name of a Symfony transport
   */
  public FailureTable(
      Database database, String table, Topology topology, Side side, @Nullable String queue) {
    this.database = database;
    mapping = TableMapping.of(table);
    connection = new TableConnection(database, mapping, ConnectionPurpose.LOOKING);
    rows = new FailureTableRows(topology, side, queue);
  }

  @Override
  public Arrivals since(@Nullable String cursor) {
    return connection.onTable(
        (session, table) -> {
          if (!table.column(ColumnRole.ID).isInteger()) {
            throw BrokerException.needsOperator(
                "The failure table " + table.name() + " needs an integer column named id.", null);
          }
          return new NewRowCounter(session, table, rows.queues(table), false)
              .since(cursor, row -> rows.owner(table, row));
        });
  }

  /** How many of this side's rows the table holds now. Fails with {@link BrokerException}. */
  public long depth() {
    return connection.onTable(
        (session, table) ->
            table.isSymfony() ? symfonyDepth(session, table) : laravelDepth(session, table));
  }

  private long laravelDepth(SqlSession session, JobsTable table) throws SQLException {
    String sql =
        "SELECT %s, count(*) FROM %s GROUP BY 1"
            .formatted(table.sql(ColumnRole.QUEUE), table.sql());
    SqlSession.RowMapper<Long> ours =
        row ->
            rows.laravelOwner(String.valueOf(row.getString(1))) == Owner.THIS_SIDE
                ? row.getLong(2)
                : 0;
    return session.query(sql, List.of(), ours).stream().reduce(0L, Long::sum);
  }

  private long symfonyDepth(SqlSession session, JobsTable table) throws SQLException {
    record Mark(long id, String text) {}
    SqlCondition where = rows.where(table);
    List<Mark> marks =
        session.query(
            "SELECT %s, %s FROM %s WHERE %s"
                .formatted(
                    table.sql(ColumnRole.ID),
                    table.sql(ColumnRole.CREATED),
                    table.sql(),
                    where.sql()),
            where.arguments(),
            row -> new Mark(row.getLong(1), row.getString(1) + " " + row.getString(2)));
    Map<String, Boolean> now = new HashMap<>();
    Map<Long, String> unknown = new HashMap<>();
    for (Mark mark : marks) {
      Boolean ours = owned.get(mark.text());
      if (ours == null) {
        unknown.put(mark.id(), mark.text());
      } else {
        now.put(mark.text(), ours);
      }
    }
    new RowReader(session, table)
        .visit(
            unknown.keySet(),
            row ->
                now.put(
                    requireNonNull(unknown.get((Long) row.id())),
                    rows.owner(table, row.message()) == Owner.THIS_SIDE));
    owned = now;
    return now.values().stream().filter(ours -> ours).count();
  }

  /** Opens this side's rows, on a connection of their own. */
  public DeadLetterReader openDeadLetters() {
    return new TableDeadLetters(
        new TableConnection(database, mapping, ConnectionPurpose.LOOKING), rows, this::depth);
  }

  @Override
  public void close() {
    connection.close();
  }
}
