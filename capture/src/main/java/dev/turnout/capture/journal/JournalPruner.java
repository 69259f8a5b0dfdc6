package dev.turnout.capture.journal;

import dev.turnout.capture.CaptureLimits;
import dev.turnout.capture.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Deletes what no shadow or report needs from a journal, in small batches. For one thread. */
public final class JournalPruner {
  private static final int BATCH = 5000;
  private static final int MOST_BATCHES = 200;
  private static final long MOST_ENTRIES = 2_000_000;
  private static final long MOST_MESSAGES = 1_000_000;

  /** Until then a backlog's messages are still known not to be wanted. */
  private static final Duration KEEP_UNWANTED = Duration.ofHours(1);

  private final JournalDatabase database;
  private long sweptUntil = -1;

  public JournalPruner(JournalDatabase database) {
    this.database = database;
  }

  /** Deletes the attempts that were recorded before the router could say that it wants none. */
  public void sweep(long ownListedUntil) {
    // Another route's router may not have listed its messages yet.
    long listedUntil =
        database.use(
            sql ->
                sql.number(
                    "SELECT COALESCE(MIN(listed_until), ?) FROM turnout_routes WHERE marks_unlisted = 1 AND listed_until < ? AND mark_until > ?",
                    ownListedUntil,
                    ownListedUntil,
                    ownListedUntil));
    if (sweptUntil < 0 || sweptUntil > listedUntil) {
      sweptUntil = Math.max(0, listedUntil - 2L * CaptureLimits.UNATTENDED_ENTRIES);
    }
    for (int batch = 0; batch < MOST_BATCHES && sweptUntil < listedUntil; batch++) {
      long end = Math.min(listedUntil, sweptUntil + BATCH);
      database.use(
          sql ->
              sql.update(
                  "DELETE FROM turnout_journal WHERE id > ? AND id <= ? AND COALESCE((SELECT m.purpose FROM turnout_messages m WHERE m.message = turnout_journal.message), 0) = 0",
                  sweptUntil,
                  end));
      sweptUntil = end;
    }
  }

  /** Deletes recordings that are older than that, or the oldest where there are too many. */
  public void expire(Duration keep) {
    database.use(
        sql -> {
          long now = sql.number("SELECT " + database.catalog().get("now"));
          deleteBefore(
              sql,
              "turnout_messages",
              "purpose = 0",
              now - TimeUnit.MICROSECONDS.convert(KEEP_UNWANTED));
          // One time for both tables, since a recording is of no use without its listing.
          long before =
              Math.max(
                  now - TimeUnit.MICROSECONDS.convert(keep),
                  Math.max(
                      overflowTime(sql, "turnout_journal", "id > 0", MOST_ENTRIES),
                      overflowTime(sql, "turnout_messages", "purpose > 0", MOST_MESSAGES)));
          deleteBefore(sql, "turnout_journal", "id > 0", before);
          deleteBefore(sql, "turnout_messages", "id > 0", before);
          return before;
        });
  }

  /** When the newest row that is past the limit was written; zero if there is none. */
  private static long overflowTime(Sql sql, String table, String condition, long most)
      throws SQLException {
    long span = sql.number("SELECT MAX(id) - MIN(id) FROM %s WHERE id > 0".formatted(table));
    return span < most
        ? 0
        : sql.number(
            "SELECT written_at FROM %1$s WHERE id = (SELECT id FROM %1$s WHERE %2$s ORDER BY id DESC LIMIT 1 OFFSET %3$d)"
                .formatted(table, condition, most));
  }

  private static void deleteBefore(Sql sql, String table, String condition, long time)
      throws SQLException {
    for (int batch = 0; batch < MOST_BATCHES; batch++) {
      long first = sql.number("SELECT MIN(id) FROM %s WHERE %s".formatted(table, condition));
      // Looks before it deletes, since on MySQL a delete waits for every open job in its range.
      if (first == 0
          || sql.number("SELECT written_at FROM %s WHERE id = ?".formatted(table), first) >= time) {
        return;
      }
      sql.update(
          "DELETE FROM %s WHERE %s AND id >= ? AND id < ? AND written_at < ?"
              .formatted(table, condition),
          first,
          first + BATCH,
          time);
    }
  }
}
