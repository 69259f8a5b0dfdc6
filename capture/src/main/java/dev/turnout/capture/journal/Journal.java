package dev.turnout.capture.journal;

import static java.util.Objects.requireNonNull;

import dev.turnout.capture.CaptureException;
import dev.turnout.capture.CaptureLimits;
import dev.turnout.capture.Tokens;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The router's reads and writes of one route's part of a journal. */
public record Journal(JournalDatabase database, String route) {
  /** How many messages one statement takes. */
  public static final int BATCH = 500;

  private static final int LONGEST_TYPE = 200;

  /** A routed message. {@code key} is null if it has none. */
  public record Listed(
      String id,
      @Nullable String key,
      String jobType,
      String side,
      boolean mirrored,
      boolean sampled) {}

  /** How far the live side has come with a message, from least to most. */
  public enum Progress {
    RETRYING,
    /** An attempt has ended, and its consumer did not say how. */
    ENDED,
    FINISHED
  }

  /** Tells the database which messages to record, and which share a key. At most a batch. */
  public void list(List<Listed> messages) {
    // One statement may not update a row twice.
    Map<String, Listed> latest = new LinkedHashMap<>();
    messages.forEach(
        message ->
            latest.merge(
                message.id(),
                message,
                (first, next) ->
                    new Listed(
                        next.id(),
                        next.key(),
                        next.jobType(),
                        next.side(),
                        first.mirrored() || next.mirrored(),
                        first.sampled() || next.sampled())));
    List<Object> values = new ArrayList<>();
    for (Listed message : latest.values()) {
      String type = message.jobType().replace('\0', ' ');
      values.addAll(
          List.of(
              Tokens.ofMessage(route, message.id()),
              route,
              message.key() == null
                  ? Tokens.ofMessage(route, message.id())
                  : Tokens.of(route + "\nkey", message.key()),
              type.substring(0, Math.min(type.length(), LONGEST_TYPE)),
              message.side(),
              (message.mirrored() ? 1 : 0) + (message.sampled() ? 2 : 0)));
    }
    String rows =
        String.join(
            ", ",
            Collections.nCopies(
                latest.size(), "(?, ?, ?, ?, ?, ?, " + database.catalog().get("now") + ")"));
    database.use(
        sql ->
            sql.update(
                "INSERT INTO turnout_messages (message, route, key_hash, job_type, side, purpose, written_at) VALUES "
                    + rows
                    + " "
                    + database.catalog().get("onConflict"),
                values.toArray()));
  }

  /** The id of the journal's newest entry. */
  public long position() {
    return database.use(sql -> sql.number(database.catalog().get("lastEntry")));
  }

  /**
   * Lets the journal grow on from that position.
   *
   * @param listedUntil every routed message with an entry up to this one has been listed
   * @param ignored see {@link dev.turnout.capture.CaptureConfig#ignoreAsJson}
   */
  public void renew(
      long position, long listedUntil, boolean marksUnlisted, @Nullable String ignored) {
    int routes =
        database.use(
            sql ->
                sql.update(
                    "UPDATE turnout_routes SET mark_until = ?, listed_until = ?, marks_unlisted = ?, ignored = ? WHERE route = ?",
                    position + CaptureLimits.UNATTENDED_ENTRIES,
                    listedUntil,
                    marksUnlisted ? 1 : 0,
                    ignored,
                    route));
    if (routes == 0) {
      throw new CaptureException(
          "Capture is not installed; run `turnout capture install %s`.".formatted(route));
    }
  }

  /** By message id, for those of a batch that are listed and have had an attempt recorded. */
  public Map<String, Progress> progress(Collection<String> ids) {
    Map<String, String> idsByToken = new HashMap<>();
    ids.forEach(id -> idsByToken.put(Tokens.ofMessage(route, id), id));
    String query =
        "SELECT m.message, (SELECT MAX(CASE j.outcome WHEN 'retry' THEN 1 WHEN 'unknown' THEN 2 ELSE 3 END) FROM turnout_journal j WHERE j.message = m.message AND j.table_name IS NULL) FROM turnout_messages m WHERE m.message IN (%s)"
            .formatted(String.join(", ", Collections.nCopies(idsByToken.size(), "?")));
    Map<String, Progress> progress = new HashMap<>();
    for (Map.Entry<String, Integer> row :
        database.use(
            sql ->
                sql.list(
                    query,
                    found -> Map.entry(found.getString(1), found.getInt(2)),
                    idsByToken.keySet().toArray()))) {
      if (row.getValue() > 0) {
        progress.put(
            requireNonNull(idsByToken.get(row.getKey())), Progress.values()[row.getValue() - 1]);
      }
    }
    return progress;
  }
}
