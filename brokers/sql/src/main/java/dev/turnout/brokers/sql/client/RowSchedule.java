package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.sql.ColumnRole;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * The conditions that say which rows are due and which a worker holds, at one moment.
 *
 * <p>Symfony writes wall-clock times: in UTC from 6.3, and in PHP's zone before. A row does not say
 * which, so neither the configured zone nor the default of UTC is trusted so far that a mistake
 * would hold back a new job or take a running one. These conditions free such a row only once it is
 * abandoned in every zone, and {@link ReservationWatch} frees it on time.
 */
public record RowSchedule(JobsTable table, Instant now) {
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  /** Every time zone that differs from UTC differs by more than this. */
  private static final Duration SMALLEST_OFFSET = Duration.ofMinutes(59);

  private static final ZoneOffset EARLIEST_CLOCK = ZoneOffset.ofHours(-12);

  /** On MySQL, Symfony marks a finished row as delivered in the year 9999. */
  private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

  public boolean guessesZoneOf(ColumnRole role) {
    TimeColumn time = table.time(role);
    return time != null && time.isWallClock() && table.mapping().zone() == null;
  }

  /** Whether a row's time is too close to now to have been written in another zone. */
  public boolean confirmsZone(@Nullable Instant time) {
    return time != null
        && time.isAfter(now.minus(SMALLEST_OFFSET))
        && time.isBefore(now.plus(CLOCK_SKEW));
  }

  /** A time that has passed for Symfony whether it reads this column in UTC or in the zone. */
  public Instant passed(TimeColumn time) {
    return table.isSymfony()
        ? now.minusSeconds(Math.max(0, time.offsetAt(now).getTotalSeconds()))
        : now;
  }

  private String due() {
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
    // A reservation must be old on every clock that may have written it, also when clocks go back.
    String abandoned =
        table.isSymfony() || guessesZoneOf(ColumnRole.RESERVED)
            ? reserved.atOrBefore(expiry, EARLIEST_CLOCK)
            : reserved.atOrBefore(expiry)
                + " AND "
                + reserved.atOrBefore(expiry, reserved.offsetAt(now));
    return "(%s IS NULL OR %s)".formatted(table.sql(ColumnRole.RESERVED), abandoned);
  }

  /**
   * Like {@link #free}, but for a side's queue. A row whose due time is later than its reservation
   * is leased by a Turnout worker until that due time.
   */
  public String unheld() {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    TimeColumn due = table.time(ColumnRole.DUE);
    if (reserved == null || due == null) {
      return free();
    }
    return "CASE WHEN %s > 0 THEN %s ELSE %s END"
        .formatted(leaseSeconds(), due.atOrBefore(now, EARLIEST_CLOCK), free());
  }

  /** An expression for the length of a row's lease. It is not positive if the row has none. */
  public String leaseSeconds() {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    TimeColumn due = table.time(ColumnRole.DUE);
    if (reserved == null || due == null) {
      return "0";
    }
    // The offsets differ if only one of the columns is on a wall clock.
    int apart = due.offsetAt(now).getTotalSeconds() - reserved.offsetAt(now).getTotalSeconds();
    return "(1.0 * %s - %s - (%s))".formatted(due.seconds(), reserved.seconds(), apart);
  }

  public String unfinished() {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    return reserved == null || !table.isSymfony()
        ? "1 = 1"
        : "(%s IS NULL OR %s)"
            .formatted(table.sql(ColumnRole.RESERVED), reserved.atOrBefore(NEVER));
  }

  /** The rows that a worker may take. One that Symfony sent with no delay is due in any zone. */
  public String ready() {
    if (!table.isSymfony() || !table.has(ColumnRole.DUE) || !table.has(ColumnRole.CREATED)) {
      return unheld() + " AND " + due();
    }
    return "%s AND (%s OR %s = %s)"
        .formatted(unheld(), due(), table.sql(ColumnRole.DUE), table.sql(ColumnRole.CREATED));
  }

  /**
   * The rows that the router may move. A row created in the future shows that its zone is mistaken,
   * so it is moved at once. It keeps its due time, which its worker reads in the right zone.
   */
  public String movable() {
    TimeColumn created = table.time(ColumnRole.CREATED);
    if (created == null || !table.isSymfony() || !created.isWallClock()) {
      return free() + " AND " + due();
    }
    return "%s AND (%s OR NOT %s)"
        .formatted(free(), due(), created.atOrBefore(now.plus(CLOCK_SKEW)));
  }
}
