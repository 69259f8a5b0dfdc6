package dev.turnout.brokers.sql.deadletters;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.TimeColumn;
import dev.turnout.brokers.sql.deadletters.NewRowCounter.Owner;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import dev.turnout.messages.formats.FailedMessage;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Selects and reads one side's rows in a failure table that several sides may share. */
record FailureTableRows(Topology topology, Side side, @Nullable String override)
    implements TableDeadLetters.RowSelector {
  private static final String SYMFONY_QUEUE = "failed";
  private static final Pattern TRACE = Pattern.compile("\\R(Stack trace:|\\tat )");

  /** What marks this side's rows; null for a side that has no queue. */
  private @Nullable String name() {
    QueueRef own = topology.queue(side);
    return override != null || own == null ? override : own.name();
  }

  /** The queue names of Symfony's failures; empty for a table that holds only failures. */
  List<String> queues(JobsTable table) {
    if (!table.isSymfony()) {
      return List.of();
    }
    // `queue` may name a transport that is also a live queue of this table.
    boolean live = topology.destinations().stream().anyMatch(q -> q.name().equals(override));
    return override == null || live || override.equals(topology.source().name())
        ? List.of(SYMFONY_QUEUE)
        : List.of(SYMFONY_QUEUE, override);
  }

  @Override
  public SqlCondition where(JobsTable table) {
    List<String> queues = queues(table);
    SqlCondition rows = table.inAnyOf(queues);
    return queues.isEmpty() ? rows : rows.and(new RowSchedule(table, Instant.now()).free());
  }

  Owner owner(JobsTable table, RowMessage row) {
    String queue = String.valueOf(table.text(row, ColumnRole.QUEUE));
    return table.isSymfony() ? symfonyOwner(queue, failure(table, row)) : laravelOwner(queue);
  }

  Owner laravelOwner(String queue) {
    String name = name();
    if (name == null) {
      return Owner.UNCLEAR;
    }
    // On SQS, Laravel records the queue's URL; and a route may name a Redis queue by its key.
    boolean ours =
        queue.equals(name)
            || (queue.startsWith("http") && queue.endsWith("/" + name))
            || name.endsWith("queues:" + queue);
    return ours ? Owner.THIS_SIDE : Owner.ANOTHER;
  }

  /** A row names the transport that failed, which need not be named after the queue it read. */
  private Owner symfonyOwner(String queue, FailedMessage failure) {
    String name = name();
    String transport = failure.transport();
    if (name != null && (name.equals(transport) || (name.equals(queue) && !isLive(transport)))) {
      return Owner.THIS_SIDE;
    }
    if (override != null || isLive(transport)) {
      return Owner.ANOTHER;
    }
    return side == Side.LEGACY ? Owner.THIS_SIDE : Owner.UNCLEAR;
  }

  /** Whether the transport is named like the queue of a side other than this one. */
  private boolean isLive(@Nullable String transport) {
    return topology.destinations().stream()
        .anyMatch(other -> other.name().equals(transport) && !other.equals(topology.queue(side)));
  }

  @Override
  public @Nullable DeadLetter letter(JobsTable table, Row row) {
    RowMessage stored = row.message();
    if (owner(table, stored) != Owner.THIS_SIDE) {
      return null;
    }
    FailedMessage failure = failure(table, stored);
    String exception = stored.property("exception");
    return new DeadLetter(
        row.label(),
        failure.message(),
        failure.time() != null ? failure.time() : failedAt(stored.property("failed_at")),
        exception == null ? failure.reason() : TRACE.split(exception, 2)[0],
        failure.attempts());
  }

  private FailedMessage failure(JobsTable table, RowMessage row) {
    return FailedMessage.read(
        table.isSymfony() ? Format.SYMFONY : topology.format(), row.body(), row.headers());
  }

  /** Parses as UTC. Laravel writes its own zone's time, which is UTC unless that was changed. */
  private static @Nullable Instant failedAt(@Nullable String text) {
    try {
      return text == null ? null : TimeColumn.parse(text);
    } catch (DateTimeException e) {
      return null;
    }
  }
}
