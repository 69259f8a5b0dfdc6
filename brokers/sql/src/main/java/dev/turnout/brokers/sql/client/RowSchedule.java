package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.sql.ColumnRole;
import java.time.Duration;
import java.time.Instant;

/**
 * The conditions that say which rows are due and which a worker holds, at one moment.
 *
 * <p>Symfony writes wall-clock times in PHP's zone. Where the configuration does not name that
 * zone, UTC is assumed, but only in ways that can neither delay a job nor run it twice.
 */
public record RowSchedule(JobsTable table, Instant now) {
  public static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private static final Duration FURTHEST_BEHIND_UTC = Duration.ofHours(12);

  /** On MySQL, Symfony marks a finished row as delivered in the year 9999. */
  private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

  public boolean guessesZoneOf(ColumnRole role) {
    TimeColumn time = table.time(role);
    return time != null && time.isWallClock() && table.mapping().zone() == null;
  }

  public String due() {
    TimeColumn due = table.time(ColumnRole.DUE);
    return due == null
        ? "1 = 1"
        : "(%s IS NULL OR %s)".formatted(table.sql(ColumnRole.DUE), due.atOrBefore(now));
  }

  /** Not reserved, or reserved so long ago that its worker is gone. */
  public String free() {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    if (reserved == null) {
      return "1 = 1";
    }
    Instant expiry = now.minus(table.mapping().retryAfter());
    if (guessesZoneOf(ColumnRole.RESERVED)) {
      expiry = expiry.minus(FURTHEST_BEHIND_UTC);
    }
    return "(%s IS NULL OR %s)"
        .formatted(table.sql(ColumnRole.RESERVED), reserved.atOrBefore(expiry));
  }

  /**
   * Like {@link #free}, but for a side's queue. A row whose due time is later than its reservation
   * is leased by a Turnout worker until that due time.
   */
  public String unheld() {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    TimeColumn due = table.time(ColumnRole.DUE);
    if (reserved == null || due == null || guessesZoneOf(ColumnRole.DUE)) {
      return free();
    }
    return "CASE WHEN %s > %s THEN %s ELSE %s END"
        .formatted(due.seconds(), reserved.seconds(), due(), free());
  }

  public String unfinished() {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    return reserved == null || !table.isSymfony()
        ? "1 = 1"
        : "(%s IS NULL OR %s)"
            .formatted(table.sql(ColumnRole.RESERVED), reserved.atOrBefore(NEVER));
  }

  /** The rows that a worker may take. */
  public String ready() {
    return unheld() + " AND " + due();
  }

  /**
   * The rows that the router may move. A row created in the future shows a zone ahead of UTC, so it
   * is moved at once. It keeps its due time, which its worker reads in the right zone.
   */
  public String movable() {
    TimeColumn created = table.time(ColumnRole.CREATED);
    if (created == null || !table.isSymfony() || !guessesZoneOf(ColumnRole.DUE)) {
      return free() + " AND " + due();
    }
    return "%s AND (%s OR NOT %s)"
        .formatted(free(), due(), created.atOrBefore(now.plus(CLOCK_SKEW)));
  }
}
