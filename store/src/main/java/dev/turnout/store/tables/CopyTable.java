package dev.turnout.store.tables;

import dev.turnout.messages.Job;
import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The inert table: copies of mirrored messages, which are never moved into a live queue. */
public record CopyTable(StoreConnections connections) {
  /**
   * Which copies to read.
   *
   * @param jobTypes empty for all
   * @param messageIds empty for all
   */
  public record Filter(
      String route, Instant from, Instant to, Set<String> jobTypes, Set<String> messageIds) {}

  private static final int PAGE = 500;
  private static final long PAGE_BYTES = 8 << 20;
  private static final String INSERT =
      "INSERT INTO inert_copies (route, copied_at, queued, size_bytes, job_type, message_id, route_key, metadata, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";

  /** Stores copies for a route with no shadow queue, where this table is their destination. */
  public void addInert(String route, List<MirroredMessage> copies) {
    add(route, copies, false);
  }

  /** Stores copies that also went to a shadow queue. {@link #trimQueued} may remove them early. */
  public void addQueued(String route, List<MirroredMessage> copies) {
    add(route, copies, true);
  }

  private void add(String route, List<MirroredMessage> copies, boolean queued) {
    connections.write(
        sql -> {
          StoreCipher.Writer cipher = connections.cipher().writer(sql);
          sql.batch(INSERT, copies, copy -> values(route, copy, queued, cipher));
        });
  }

  private static @Nullable Object[] values(
      String route, MirroredMessage copy, boolean queued, StoreCipher.Writer cipher) {
    Job job = copy.job();
    StoredMessage.Columns stored = StoredMessage.Columns.of(copy.message(), job.key(), cipher);
    long size = stored.metadata().length + stored.body().length + 128L;
    return StoreStatements.values(
        route,
        copy.at(),
        queued,
        size,
        job.type(),
        job.id(),
        stored.key(),
        stored.metadata(),
        stored.body());
  }

  /** Removes the oldest copies that also went to a queue, until the rest fit in that size. */
  public void trimQueued(long maxBytes) {
    long last =
        connections.number(
            """
            SELECT max(id) FROM (
              SELECT id, sum(size_bytes) OVER (ORDER BY id DESC) AS newer
              FROM inert_copies WHERE queued
            ) AS sizes WHERE newer > ?
            """,
            maxBytes);
    connections.deleteWhere("inert_copies", "queued AND id <= ?", last);
  }

  public long count(Filter filter) {
    List<Object> values = new ArrayList<>();
    String query = "SELECT count(*) FROM inert_copies WHERE " + where(filter, values);
    return connections.number(query, values.toArray());
  }

  /** The next page of matches after that id, bounded in number and bytes. Empty at the end. */
  public List<StoredMessage> after(Filter filter, long id) {
    List<Object> values = new ArrayList<>();
    String from = " FROM inert_copies WHERE " + where(filter, values) + " AND id > ?";
    values.add(id);
    return connections.read(
        sql -> {
          int rows = 0;
          long bytes = 0;
          for (long size :
              sql.list(
                  "SELECT size_bytes" + from + " ORDER BY id LIMIT " + PAGE,
                  row -> row.getLong(1),
                  values.toArray())) {
            rows += bytes < PAGE_BYTES ? 1 : 0;
            bytes += size;
          }
          return sql.list(
              "SELECT *" + from + " ORDER BY id LIMIT " + rows,
              row -> StoredMessage.read(row, "copied_at", connections.cipher()),
              values.toArray());
        });
  }

  private static String where(Filter filter, List<Object> values) {
    values.addAll(List.of(filter.route(), filter.from(), filter.to()));
    return "route = ? AND copied_at BETWEEN ? AND ?"
        + anyOf("job_type", filter.jobTypes(), values)
        + anyOf("message_id", filter.messageIds(), values);
  }

  private static String anyOf(String column, Set<String> wanted, List<Object> values) {
    values.addAll(wanted);
    return wanted.isEmpty()
        ? ""
        : " AND %s IN (%s)"
            .formatted(column, String.join(", ", Collections.nCopies(wanted.size(), "?")));
  }
}
