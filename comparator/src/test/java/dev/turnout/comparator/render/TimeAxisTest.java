package dev.turnout.comparator.render;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimeAxisTest {
  @Test
  void anHourThatTheClockSkipsHasNoTick() {
    assertThat(ticks("2021-03-27T23:00:00Z", Duration.ofHours(4)))
        .containsExactly(
            "28 Mar 0.0%", "01:00 25.0%", "03:00 50.0%", "04:00 75.0%", "05:00 100.0%");
  }

  @Test
  void anHourThatTheClockRepeatsHasTwo() {
    assertThat(ticks("2021-10-30T23:00:00Z", Duration.ofHours(4)))
        .containsExactly("01:00 0.0%", "02:00 25.0%", "02:00 50.0%", "03:00 75.0%", "04:00 100.0%");
  }

  @Test
  void daysStartAtTheZonesMidnight() {
    assertThat(ticks("2021-01-01T11:00:00Z", Duration.ofDays(8)))
        .containsExactly("3 Jan 18.8%", "5 Jan 43.8%", "7 Jan 68.8%", "9 Jan 93.8%");
  }

  private static List<String> ticks(String start, Duration length) {
    Instant from = Instant.parse(start);
    return new TimeAxis(from, from.plus(length), ZoneId.of("Europe/Berlin"))
        .ticks().stream().map(tick -> tick.text() + " " + tick.at()).toList();
  }
}
