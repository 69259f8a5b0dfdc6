package dev.turnout.brokers.sql.deadletters;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.TableConnection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts the arrivals in a queue of the jobs table: by id where ids rise, and else by depth. */
public record JobsTableCounter(TableConnection connection, QueueRef dlq, DeadLetterCounter byDepth)
    implements DeadLetterCounter {
  @Override
  public Arrivals since(@Nullable String cursor) {
    return connection.onTable(
        (session, table) ->
            table.column(ColumnRole.ID).isInteger()
                ? new NewRowCounter(session, table, List.of(dlq.name()), true)
                    .since(cursor, row -> NewRowCounter.Owner.THIS_SIDE)
                : byDepth.since(cursor));
  }

  @Override
  public DeadLetterCounter besides(Supplier<OwnWork> work) {
    return new JobsTableCounter(connection, dlq, byDepth.besides(work));
  }
}
