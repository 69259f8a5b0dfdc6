package dev.turnout.brokers.sql.client;

import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A column that holds a time: since the epoch, with a zone, or on a wall clock. */
public final class TimeColumn {
  /** As seconds this is the year 5138 and as milliseconds 1973, so larger values are the latter. */
  private static final long MILLISECONDS_FROM = 100_000_000_000L;

  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
  private static final DateTimeFormatter MILLISECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

  private final Dialect dialect;
  private final String sql;
  private final boolean epoch;
  private final boolean wallClock;
  private final ZoneId zone;

  TimeColumn(Database database, JobsColumn column, ZoneId wallClockZone) {
    dialect = database.dialect();
    sql = database.quote(column.name());
    epoch = column.isNumber();
    // Sessions on MySQL are in UTC, where its TIMESTAMP reads as an instant.
    boolean instant =
        dialect == Dialect.MYSQL
            ? column.type().startsWith("timestamp")
            : column.type().endsWith("with time zone");
    wallClock = !epoch && !instant;
    zone = wallClock ? wallClockZone : ZoneOffset.UTC;
  }

  /** A timestamp as the drivers give it as text; in UTC unless it has an offset. */
  public static Instant parse(String text) {
    String iso = text.replace(' ', 'T');
    return OffsetDateTime.parse(iso.matches(".*T.*[Z+-].*") ? iso : iso + "Z").toInstant();
  }

  public boolean isWallClock() {
    return wallClock;
  }

  public ZoneOffset offsetAt(Instant time) {
    return zone.getRules().getOffset(time);
  }

  /** A comparison that can use an index on the column. It is NULL when the column is NULL. */
  public String atOrBefore(Instant time) {
    return atOrBefore(time, offsetAt(time));
  }

  /** The same, but a wall clock is taken to have this offset. */
  public String atOrBefore(Instant time, ZoneOffset offset) {
    if (epoch) {
      return "(%s <= %s OR %s BETWEEN %s AND %s)"
          .formatted(sql, time.getEpochSecond(), sql, MILLISECONDS_FROM, time.toEpochMilli());
    }
    String text = MILLISECONDS.format(time.atZone(wallClock ? offset : zone));
    return switch (dialect) {
      case SQLITE -> "julianday(%s, 'auto') <= julianday('%s')".formatted(sql, text);
      case POSTGRESQL -> "%s <= '%s%s'".formatted(sql, text, wallClock ? "" : "+00");
      case MYSQL -> "%s <= '%s'".formatted(sql, text);
    };
  }

  /** An expression whose value {@link #instant} reads. */
  public String seconds() {
    if (epoch) {
      return "CASE WHEN %s < %s THEN %s ELSE %s / 1000.0 END"
          .formatted(sql, MILLISECONDS_FROM, sql, sql);
    }
    return switch (dialect) {
      case SQLITE -> "unixepoch(" + sql + ", 'auto', 'subsec')";
      case POSTGRESQL -> "extract(epoch FROM " + sql + ")";
      case MYSQL -> "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + sql + ") / 1000000";
    };
  }

  public @Nullable Instant instant(ResultSet row, int index) throws SQLException {
    Instant read = Instant.ofEpochMilli(Math.round(row.getDouble(index) * 1000));
    return row.wasNull() ? null : read.atZone(ZoneOffset.UTC).withZoneSameLocal(zone).toInstant();
  }

  /** The value to store for a time; in milliseconds if {@code other}, from the same row, is. */
  public Object value(Instant time, @Nullable String other) {
    return value(time, offsetAt(time), other);
  }

  /** What to store for that time. */
  public Object value(Instant time) {
    return value(time, null);
  }

  /** The same, on a wall clock that has this offset. */
  public Object value(Instant time, ZoneOffset offset, @Nullable String other) {
    if (epoch) {
      boolean milliseconds = other != null && other.matches("\\d{12,}(\\.\\d*)?");
      return milliseconds ? time.toEpochMilli() : time.getEpochSecond();
    }
    boolean needsOffset = dialect == Dialect.POSTGRESQL && !wallClock;
    return SECONDS.format(time.atZone(offset)) + (needsOffset ? "+00" : "");
  }
}
