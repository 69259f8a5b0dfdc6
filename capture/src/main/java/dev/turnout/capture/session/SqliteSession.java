package dev.turnout.capture.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnout.capture.CaptureLimits;
import dev.turnout.capture.NotComparable;
import dev.turnout.capture.ReportedValues;
import dev.turnout.capture.Sql;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.capture.Tokens;
import dev.turnout.common.Json;
import dev.turnout.connections.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does in Java what the routines do elsewhere, with the same queries of the journal. */
final class SqliteSession implements CaptureSession {
  private static final SqlCatalog CATALOG = SqlCatalog.of(Database.Dialect.SQLITE);
  private static final Pattern VARIABLE = Pattern.compile(":([a-z_]+)");
  private static final String SHADOW = "shadow";
  private static final String CHANGE_AS_JSON =
      "SELECT '{' || (SELECT json_fields FROM turnout_tables t WHERE t.table_name = j.table_name) || COALESCE(',\"given\":' || given, '') || ',\"old\":' || COALESCE(old_row, 'null') || ',\"new\":' || COALESCE(new_row, 'null') || '}' ";

  private final Sql sql;
  private final Database database;
  private final String salt = UUID.randomUUID().toString();
  private final Map<String, @Nullable Object> variables = new HashMap<>();
  private @Nullable NotComparable refusal = NotComparable.NOT_RECORDED;
  private String live = "";
  private Set<String> ignored = Set.of();

  SqliteSession(Sql sql, Database database, String route, String message) {
    this.sql = sql;
    this.database = database;
    variables.put("route", route);
    variables.put("message", message);
  }

  @Override
  public boolean mark() throws SQLException {
    boolean wanted = query(CATALOG.get("marks"), row -> row.getInt(1)).contains(1);
    // A transaction that has read cannot wait for the write lock, so the mark begins another.
    sql.connection().commit();
    if (wanted) {
      begin();
    }
    return wanted;
  }

  private void begin() throws SQLException {
    variables.put("attempt", now());
    sql.update(
        "INSERT INTO turnout_mark VALUES (?, ?)",
        variables.get("message"),
        variables.get("attempt"));
  }

  @Override
  public void beforeCommit() throws SQLException {
    sql.update("DELETE FROM turnout_mark");
  }

  @Override
  public void finish(String outcome, @Nullable String calls, @Nullable NotComparable problem)
      throws SQLException {
    sql.update(
        "INSERT INTO turnout_journal (message, attempt, written_at, outcome, changes, last_change, problem, calls) SELECT ?1, ?2, ?3, ?4, COUNT(*), MAX(id), IIF(COUNT(*) > ?7, 'too_large', ?5), ?6 FROM turnout_journal WHERE message = ?1 AND attempt = ?2",
        variables.get("message"),
        variables.get("attempt"),
        now(),
        outcome,
        problem == null ? null : problem.label(),
        calls,
        CaptureLimits.MOST_ROWS);
    sql.connection().commit();
  }

  @Override
  public String rewind() throws SQLException {
    // Takes the write lock before the first read.
    sql.update("DELETE FROM turnout_mark");
    query(CATALOG.get("judgedAttempt"), this::readJudged);
    if (refusal != null) {
      return changes();
    }
    List<Long> entries = query(CATALOG.get("entriesToUndo"), row -> row.getLong(1));
    refusal =
        entries.size() >= CaptureLimits.MOST_UNDONE ? NotComparable.TOO_FAR_BEHIND : undo(entries);
    live = side(requireNonNull(variables.get("ended")));
    variables.put("message", SHADOW);
    begin();
    return changes();
  }

  private boolean readJudged(ResultSet row) throws SQLException {
    variables.put("attempt", row.getLong(1));
    variables.put("ended", row.getLong(2));
    variables.put("last_change", row.getLong(3));
    refusal = row.getString(4) == null ? null : NotComparable.of(row.getString(4));
    variables.put("key_hash", row.getString(6));
    variables.put("first_listed", row.getLong(7));
    variables.put("listed_until", row.getLong(8));
    ignored = names(requireNonNullElse(row.getString(9), "[]"));
    return true;
  }

  private @Nullable NotComparable undo(List<Long> entries) throws SQLException {
    for (long id : entries) {
      String change = sql.text(CHANGE_AS_JSON + "FROM turnout_journal j WHERE id = ?", id);
      try {
        new SqliteUndo(sql, database).undo(Json.read(change, JsonNode.class).orElseThrow());
      } catch (SQLException e) {
        return NotComparable.UNDO_FAILED;
      }
    }
    return null;
  }

  @Override
  public String changes() throws SQLException {
    return refusal == null
        ? "{\"live\":%s,\"shadow\":%s}".formatted(live, side(now()))
        : refusal.json();
  }

  private String side(Object ended) throws SQLException {
    List<String> changes =
        query(
            CHANGE_AS_JSON + CATALOG.get("ownChanges") + " ORDER BY j.id",
            row -> hide(row.getString(1)));
    return "{\"from\":%s,\"to\":%s,\"changes\":[%s]}"
        .formatted(variables.get("attempt"), ended, String.join(",", changes));
  }

  /** As {@code turnout_hide} does. */
  private String hide(String json) throws SQLException {
    if (ignored.isEmpty()) {
      return json;
    }
    JsonNode change = Json.read(json, JsonNode.class).orElseThrow();
    String table = change.path("table").asText();
    Set<String> ids =
        names(sql.text("SELECT id_columns FROM turnout_tables WHERE table_name = ?", table));
    for (JsonNode row : List.of(change.path("old"), change.path("new"))) {
      for (Map.Entry<String, JsonNode> column : row.properties()) {
        String name = column.getKey();
        if (ignored.contains(table)
            || (Stream.of(name, table + "." + name).anyMatch(ignored::contains)
                && !ids.contains(name))) {
          column.setValue(
              TextNode.valueOf(
                  ReportedValues.HIDDEN + Tokens.of(salt + name, column.getValue().toString())));
        }
      }
    }
    return change.toString();
  }

  private static Set<String> names(String json) {
    return Json.read(json, String[].class).map(Set::of).orElse(Set.of());
  }

  private static long now() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  /** SQLite numbers named parameters in the order of their first use. */
  private <T> List<T> query(String text, Sql.RowReader<T> reader) throws SQLException {
    return sql.list(
        text,
        reader,
        VARIABLE
            .matcher(text)
            .results()
            .map(found -> found.group(1))
            .distinct()
            .map(variables::get)
            .toArray());
  }
}
