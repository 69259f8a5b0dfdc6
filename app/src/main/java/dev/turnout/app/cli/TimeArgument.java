package dev.turnout.app.cli;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.OptionValues;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;

/** The value of {@code --since} and {@code --until}: a time ago, a date, or a date and time. */
public final class TimeArgument {
  private TimeArgument() {}

  /** {@code zone} is that of dates and times that name none. */
  public static Instant of(String option, String text, ZoneId zone, Instant now) {
    String value = text.strip();
    Instant moment;
    try {
      moment =
          value.matches("\\d{4}-.*")
              ? date(value.toUpperCase(Locale.ROOT), zone)
              : now.minus(OptionValues.duration(value));
    } catch (DateTimeException | IllegalArgumentException e) {
      String fix =
          e instanceof OptionValues.Ambiguous
              ? e.getMessage()
              : "is not a time; write it like 24h, 2027-01-31 or 2027-01-31T14:05:00Z";
      throw new ConfigException("%s %s %s.".formatted(option, Terminal.text(text), fix), e);
    }
    if (moment.isAfter(now)) {
      throw new ConfigException(option + " " + text + " is in the future; it is " + now + " now.");
    }
    return moment;
  }

  private static Instant date(String value, ZoneId zone) {
    String full = value.contains(":") ? value.replace(' ', 'T') : value + "T00:00";
    TemporalAccessor time =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(full, ZonedDateTime::from, LocalDateTime::from);
    return time instanceof LocalDateTime local
        ? local.atZone(zone).toInstant()
        : Instant.from(time);
  }
}
