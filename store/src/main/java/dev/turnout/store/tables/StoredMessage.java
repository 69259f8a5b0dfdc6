package dev.turnout.store.tables;

import dev.turnout.store.StoreStatements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A parked message or a copy. Its broker restores it from {@code body} and {@code metadata}. */
public record StoredMessage(
    long id,
    Instant at,
    @Nullable String jobType,
    @Nullable String messageId,
    @Nullable String key,
    byte[] metadata,
    byte[] body) {

  static StoredMessage read(ResultSet row, String timeColumn) throws SQLException {
    return new StoredMessage(
        row.getLong("id"),
        StoreStatements.instant(row, timeColumn),
        row.getString("job_type"),
        row.getString("message_id"),
        row.getString("route_key"),
        row.getBytes("metadata"),
        row.getBytes("body"));
  }
}
