package dev.turnout.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.EffectsConfig;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.rows.split.AnyValues;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OddValuesTest {
  private static final List<String> VALUES =
      List.of(
          "",
          "null",
          "true",
          "-0",
          "007",
          "0101",
          "P1Y-2DT0.5S",
          "-1 days +838:59:59.000001",
          "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
          "1e999",
          "1e999999999",
          "NaN",
          "[-Infinity]",
          "2026-10-25 02:30:00",
          "2026-10-25T01:30:00.5+01:00",
          "2026-03-29 02:30:00",
          "0000-01-01T00:00+18",
          "[{\"type\":\"a\",\"b.c\":[{}]}]");

  @Test
  void anyTwoValuesCompare() {
    for (String one : VALUES) {
      VALUES.forEach(other -> AnyValues.fuzzerTestOneInput((one + "\n" + other).getBytes(UTF_8)));
    }
  }

  @Test
  void theDeepestJsonFitsOnTheStack() {
    String deep = "[" + "{\"a\":".repeat(999) + "%d" + "}".repeat(999) + "]";

    AnyValues.fuzzerTestOneInput((deep + "\n" + deep).formatted(1, 2).getBytes(UTF_8));
    EffectComparer effects =
        new EffectComparer(new EffectsConfig(Set.of(), Map.of()), ZoneOffset.UTC, ZoneOffset.UTC);
    assertThat(effects.add("m", List.of(deep.formatted(1)), List.of(deep.formatted(2))))
        .isEqualTo(new EffectComparer.Counts(0, 1));
  }
}
