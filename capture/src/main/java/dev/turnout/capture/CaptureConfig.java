package dev.turnout.capture;

import dev.turnout.common.Json;
import dev.turnout.connections.Database;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A route's {@code capture} section.
 *
 * @param sandbox where the shadow runs: a writable copy that follows the database, or that itself
 * @param tables null for all but the frameworks' own
 * @param ignore tables, columns, calls and fields that are not compared
 */
public record CaptureConfig(
    Database database, Database sandbox, @Nullable Set<String> tables, Set<String> ignore) {
  /** As {@code turnout_routes} keeps {@link #ignore}. */
  public @Nullable String ignoreAsJson() {
    return ignore.isEmpty() ? null : Json.write(new TreeSet<>(ignore));
  }

  /** Routes of one database share its triggers, so the journal can hold other tables too. */
  public boolean compares(String table) {
    return (tables == null || tables.contains(table)) && !ignore.contains(table);
  }
}
