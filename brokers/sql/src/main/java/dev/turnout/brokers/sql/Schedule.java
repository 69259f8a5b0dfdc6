package dev.turnout.brokers.sql;

import java.time.Duration;
import java.time.Instant;

/**
 * The conditions that say which rows are due and which a worker holds, at one moment.
 *
 * <p>Symfony writes wall-clock times in PHP's zone. Where the configuration does not name that
 * zone, UTC is assumed, but only in ways that can neither delay a job nor run it twice.
 */
record Schedule(JobsTable table, Instant now) {
  static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private static final Duration FURTHEST_BEHIND_UTC = Duration.ofHours(12);

  /** On MySQL, Symfony marks a finished row as delivered in the year 9999. */
  private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

  boolean guessesZoneOf(Role role) {
    TimeColumn time = table.time(role);
    return time != null && time.isWallClock() && table.mapping().zone() == null;
  }

  String due() {
    TimeColumn due = table.time(Role.DUE);
    return due == null
        ? "1 = 1"
        : "(%s IS NULL OR %s)".formatted(table.sql(Role.DUE), due.atOrBefore(now));
  }

  /** Not reserved, or reserved so long ago that its worker is gone. */
  String free() {
    TimeColumn reserved = table.time(Role.RESERVED);
    if (reserved == null) {
      return "1 = 1";
    }
    Instant expiry = now.minus(table.mapping().retryAfter());
    if (guessesZoneOf(Role.RESERVED)) {
      expiry = expiry.minus(FURTHEST_BEHIND_UTC);
    }
    return "(%s IS NULL OR %s)".formatted(table.sql(Role.RESERVED), reserved.atOrBefore(expiry));
  }

  /**
   * Like {@link #free}, but for a side's queue. A row whose due time is later than its reservation
   * is leased by a Turnout worker until that due time.
   */
  String unheld() {
    TimeColumn reserved = table.time(Role.RESERVED);
    TimeColumn due = table.time(Role.DUE);
    if (reserved == null || due == null || guessesZoneOf(Role.DUE)) {
      return free();
    }
    return "CASE WHEN %s > %s THEN %s ELSE %s END"
        .formatted(due.seconds(), reserved.seconds(), due(), free());
  }

  String unfinished() {
    TimeColumn reserved = table.time(Role.RESERVED);
    return reserved == null || !table.isSymfony()
        ? "1 = 1"
        : "(%s IS NULL OR %s)".formatted(table.sql(Role.RESERVED), reserved.atOrBefore(NEVER));
  }

  /** The rows that a worker may take. */
  String ready() {
    return unheld() + " AND " + due();
  }

  /**
   * The rows that the router may move. A row created in the future shows a zone ahead of UTC, so it
   * is moved at once. It keeps its due time, which its worker reads in the right zone.
   */
  String movable() {
    TimeColumn created = table.time(Role.CREATED);
    if (created == null || !table.isSymfony() || !guessesZoneOf(Role.DUE)) {
      return free() + " AND " + due();
    }
    return "%s AND (%s OR NOT %s)"
        .formatted(free(), due(), created.atOrBefore(now.plus(CLOCK_SKEW)));
  }
}
