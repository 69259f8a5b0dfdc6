package dev.turnout.config;

import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.config.parsing.ConfigSection;
import dev.turnout.config.parsing.ConfigValues;
import dev.turnout.connections.Database;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A read-only query that must return no rows. Each row that it returns is a violation.
 *
 * @param routeKey the column that holds the route's key; null for the query's first
 */
public record Invariant(
    String name, Database database, String query, @Nullable String routeKey, Duration timeout) {

  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);

  static List<Invariant> read(ConfigSection invariants, List<RowsConfig> rows) {
    return ConfigFile.names(invariants).stream().map(name -> read(name, invariants, rows)).toList();
  }

  private static Invariant read(String name, ConfigSection invariants, List<RowsConfig> rows) {
    if (!invariants.isSection(name)) {
      throw invariants.wrong(name, "needs a query; write it like '" + name + ": {query: SQL}'");
    }
    ConfigSection section = invariants.section(name);
    return new Invariant(
        name,
        section.database("database").orElseGet(() -> liveDatabase(section, rows)),
        section
            .text("query")
            .orElseThrow(() -> section.missing("query", "SELECT id FROM accounts WHERE due < 0")),
        section.text("route_key").orElse(null),
        section.value("timeout", ConfigValues::positiveDuration).orElse(DEFAULT_TIMEOUT));
  }

  /** The default database is the live sides' one, since an invariant checks real writes. */
  private static Database liveDatabase(ConfigSection invariant, List<RowsConfig> rows) {
    List<Database> databases =
        rows.stream()
            .flatMap(comparison -> Stream.of(comparison.legacy(), comparison.candidate()))
            .map(RowsConfig.Rows::database)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (databases.size() != 1) {
      throw invariant.missing("database", "postgresql://app@db/shop");
    }
    return databases.get(0);
  }
}
