package dev.turnout.config;

import dev.turnout.connections.Database;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A read-only query that must return no rows. Each row that it returns is a violation.
 *
 * @param routeKey the column that holds the route's key; null for the query's first
 */
public record Invariant(
    String name, Database database, String query, @Nullable String routeKey, Duration timeout) {}
