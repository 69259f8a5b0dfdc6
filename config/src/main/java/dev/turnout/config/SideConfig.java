package dev.turnout.config;

import dev.turnout.connections.Database;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a side's evidence comes from, and where Turnout delivers its jobs, if it does. Its queue
 * and dead-letter queue are in the route's topology.
 *
 * @param outcomes globs, as written; relative ones start at the configuration file's folder
 * @param zone the zone of outcome times that carry none
 */
public record SideConfig(
    List<String> outcomes,
    ZoneId zone,
    @Nullable FailureTable failureTable,
    @Nullable EndpointConfig endpoint) {
  public static final SideConfig NO_EVIDENCE =
      new SideConfig(List.of(), ZoneId.of("UTC"), null, null);

  public SideConfig withEndpoint(@Nullable EndpointConfig other) {
    return new SideConfig(outcomes, zone, failureTable, other);
  }

  /**
   * A table such as Laravel's {@code failed_jobs}, used as a dead-letter queue.
   *
   * @param queue the queue name that marks this side's rows; null for the table's usual rule
   */
  public record FailureTable(Database database, String table, @Nullable String queue) {}
}
