package dev.turnout.brokers.sql;

import dev.turnout.brokers.routing.PollingSource;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the configuration says about a table.
 *
 * @param columns the columns that it names; the rest are recognised by their usual names
 * @param waiting the value that each of these columns has in a row that is still to be run
 * @param running the same for a row that a worker is running
 * @param zone the time zone of timestamps that carry none
 * @param retryAfter how old a worker's reservation must be to count as abandoned
 */
public record TableMapping(
    String table,
    Map<ColumnRole, String> columns,
    Map<String, String> waiting,
    Map<String, String> running,
    @Nullable ZoneId zone,
    Duration retryAfter) {

  public static TableMapping of(String table) {
    return new TableMapping(table, Map.of(), Map.of(), Map.of(), null, PollingSource.RETRY_AFTER);
  }
}
