package dev.turnout.config;

import dev.turnout.connections.Database;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of the rows that the two consumers write. Columns go by legacy's names.
 *
 * @param other the shadow's rows
 * @param routeKey the column that holds the route's key
 * @param all compare the whole of both, not only keys that were mirrored and finished on both sides
 * @param candidate the candidate's rows in a live split; legacy's table unless the file names one
 * @param rename the new consumer's name for a column, by legacy's name
 * @param sample the percentage of keys that is compared
 * @param timeout the longest wait for a database
 * @param hash the route's
 */
public record RowsConfig(
    String name,
    Rows legacy,
    Rows other,
    List<String> key,
    String routeKey,
    Set<String> ignore,
    boolean all,
    Rows candidate,
    Map<String, String> rename,
    Map<String, Tolerance> tolerance,
    Percent sample,
    Duration timeout,
    @Nullable HashConfig hash) {

  /** The columns by which rows are found and paired, under both sides' names. */
  public List<String> exactColumns() {
    return Stream.concat(key.stream(), Stream.of(routeKey))
        .flatMap(name -> Stream.of(name, rename.getOrDefault(name, name)))
        .distinct()
        .toList();
  }

  /**
   * One side's rows: a table or a query. Without a database, the store's inert rows are meant.
   *
   * @param zone the zone of times that carry none
   */
  public record Rows(
      @Nullable Database database, @Nullable String table, @Nullable String query, ZoneId zone) {}
}
