package dev.turnout.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeArgumentTest {
  private static final Instant NOW = Instant.parse("2027-02-01T12:00:00Z");

  @ParameterizedTest
  @CsvSource({"3m, 11:57", "3MIN, 11:57", "2H, 10:00", "2027-02-01t09:30z, 09:30"})
  void takesEitherCaseWhereTheMeaningIsPlain(String text, String time) {
    assertThat(TimeArgument.of("--since", text, ZoneOffset.UTC, NOW))
        .isEqualTo("2027-02-01T" + time + ":00Z");
  }

  @Test
  void refusesWhatMayBeMonths() {
    assertThatThrownBy(() -> TimeArgument.of("--since", "3M", ZoneOffset.UTC, NOW))
        .hasMessageStartingWith("--since 3M could mean minutes or months;");
  }
}
