package dev.turnout.rows.changes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.rows.values.GeneratedValues;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Explains two times by when each run read its clock. Any time that is reckoned from now, such as a
 * due date, is later by as much as the run was.
 *
 * @param zone the one in which the live side's days begin
 */
record RunTimes(Period live, Period shadow, ZoneId zone) {
  private static final String DATE = "\\d{4}-\\d\\d-\\d\\d";
  private static final String TIME_OF_DAY = "\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?";

  /** Finds a time within a longer text. */
  static final String IN_TEXT =
      DATE
          + "(?:[T ]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?:Z|[-+]\\d\\d:?\\d\\d)?)?|"
          + TIME_OF_DAY;

  /**
   * For times that are cut to seconds, and for the gap between a host's clock and the database's.
   */
  private static final Duration SLACK = Duration.ofSeconds(2);

  private static final Duration NEAR = Duration.ofHours(1);
  private static final long DAY_SECONDS = Duration.ofDays(1).toSeconds();
  private static final Pattern CLOCK = Pattern.compile(TIME_OF_DAY);
  private static final Pattern COMPACT =
      Pattern.compile("(20\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)");
  private static final Pattern EPOCH = Pattern.compile("(\\d{10}(?:\\.\\d{1,9})?)|\\d{13}");
  private static final Pattern MIDNIGHT =
      Pattern.compile("(" + DATE + ")(?:[T ]00:00(?::00(?:\\.0+)?)?(?:Z|[-+][\\d:]+)?)?");
  private static final Pattern TIME_NAME =
      Pattern.compile(
          "(^|_)(at|on|ts|time|timestamp|date|created|updated|modified|expires?|until)(_ms)?$");

  /** When an attempt ran, by the database's clock. */
  record Period(Instant from, Instant to) {
    static Period of(JsonNode side) {
      return new Period(
          Instant.EPOCH.plus(side.path("from").asLong(), ChronoUnit.MICROS),
          Instant.EPOCH.plus(side.path("to").asLong(), ChronoUnit.MICROS));
    }

    boolean isNear(Instant time, Duration within) {
      return !time.isBefore(from.minus(within)) && !time.isAfter(to.plus(within));
    }

    /** Whether the time is a whole number of minutes from a moment of this period. */
    boolean hasSecondOf(Instant time) {
      Instant first = from.minus(SLACK);
      return Math.floorMod(Duration.between(first, time).toMillis(), 60_000)
          <= Duration.between(first, to.plus(SLACK)).toMillis();
    }
  }

  boolean explain(String name, Value ofLive, Value ofShadow) {
    String one = ValueText.plain(ofLive);
    String other = ValueText.plain(ofShadow);
    try {
      return areTimes(time(ofLive), time(ofShadow))
          || areDays(one, other)
          || areEpochTimes(name, one, other)
          || areTimesOfDay(one, other);
    } catch (DateTimeException noSuchTime) {
      return false;
    }
  }

  private Value.@Nullable Time time(Value value) {
    Matcher compact = COMPACT.matcher(ValueText.plain(value));
    return compact.matches()
        ? ValueParser.time(compact.replaceFirst("$1-$2-$3 $4:$5:$6"), zone, 0)
        : ValueParser.time(value);
  }

  private boolean areTimes(Value.@Nullable Time one, Value.@Nullable Time other) {
    if (one == null || other == null || !isLag(Duration.between(one.at(), other.at()))) {
      return false;
    }
    // Where the shadow keeps up, a fixed time that is a second off would look like its lag.
    boolean looksFixed =
        one.at().isBefore(live.from())
            || Stream.of(one, other)
                .anyMatch(
                    time -> (time.local().toLocalTime().toSecondOfDay() + 1) % DAY_SECONDS <= 1);
    return !looksFixed || live.isNear(one.at(), NEAR) || live.hasSecondOf(one.at());
  }

  private boolean areDays(String one, String other) {
    Matcher day = MIDNIGHT.matcher(one);
    Matcher otherDay = MIDNIGHT.matcher(other);
    long apart =
        day.matches() && otherDay.matches()
            ? ChronoUnit.DAYS.between(
                LocalDate.parse(day.group(1)), LocalDate.parse(otherDay.group(1)))
            : 0;
    return apart > 0
        && apart >= days(live.to(), shadow.from())
        && apart <= days(live.from(), shadow.to());
  }

  private long days(Instant from, Instant to) {
    return ChronoUnit.DAYS.between(LocalDate.ofInstant(from, zone), LocalDate.ofInstant(to, zone));
  }

  /** A number counts as a time if its name says so, or if it is the time of the run. */
  private boolean areEpochTimes(String name, String one, String other) {
    Matcher first = EPOCH.matcher(one);
    Matcher second = EPOCH.matcher(other);
    if (!first.matches()
        || !second.matches()
        || (first.group(1) == null) != (second.group(1) == null)) {
      return false;
    }
    return isLag(Duration.between(instant(first), instant(second)))
        && (live.isNear(instant(first), SLACK)
            || TIME_NAME.matcher(GeneratedValues.snakeCase(name)).find());
  }

  private static Instant instant(Matcher epoch) {
    return Instant.ofEpochMilli(
        new BigDecimal(epoch.group()).movePointRight(epoch.group(1) == null ? 0 : 3).longValue());
  }

  private boolean areTimesOfDay(String one, String other) {
    if (!CLOCK.matcher(one).matches() || !CLOCK.matcher(other).matches()) {
      return false;
    }
    LocalTime first = LocalTime.parse(one);
    Duration apart = Duration.between(first, LocalTime.parse(other));
    long days =
        Math.round(
            (double) Duration.between(live.from(), shadow.from()).minus(apart).toSeconds()
                / DAY_SECONDS);
    return isLag(apart.plusDays(days))
        && live.hasSecondOf(Instant.EPOCH.plusNanos(first.toNanoOfDay()));
  }

  private boolean isLag(Duration offset) {
    return offset.compareTo(Duration.between(live.to(), shadow.from()).minus(SLACK)) >= 0
        && offset.compareTo(Duration.between(live.from(), shadow.to()).plus(SLACK)) <= 0;
  }
}
