package dev.turnout.rows.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.config.EffectsConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.rows.selection.ColumnHashing;
import dev.turnout.rows.values.Diagnosis;
import dev.turnout.rows.values.Equality;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.Intervals;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** What must hold for any two values at all. Jazzer can drive it too, as its target class. */
public final class AnyValues {
  private static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
  private static final List<Tolerance> TOLERANCES =
      List.of(
          new Tolerance.Amount(BigDecimal.ONE),
          new Tolerance.Relative(BigDecimal.ONE),
          new Tolerance.Time(Duration.ofSeconds(1)));

  private AnyValues() {}

  /** The first line break parts the two. */
  public static void fuzzerTestOneInput(byte[] input) {
    String[] texts = new String(input, UTF_8).split("\n", 2);
    String other = texts[texts.length - 1];
    for (Value legacy : readings(texts[0])) {
      ValueText.fingerprint(legacy);
      new ColumnProfile(ColumnHashing.NONE).add(ColumnProfile.Cell.of(legacy), () -> legacy, 1);
      assertThat(Equality.equal(legacy, legacy, null)).as("equal to itself").isTrue();
      readings(other).forEach(shadow -> check(legacy, shadow));
    }
    EffectComparer effects =
        new EffectComparer(new EffectsConfig(Set.of("a.b"), Map.of()), ZONE, ZONE);
    try {
      effects.add("m", List.of(texts[0]), List.of(texts[0]));
      assertThat(effects.result().differences()).isEmpty();
      effects.add("m", List.of(texts[0]), List.of(other));
      effects.result();
    } catch (RowsException refused) {
      assertThat(refused).hasMessageContaining("too large");
    }
  }

  private static void check(Value legacy, Value shadow) {
    boolean equal = Equality.equal(legacy, shadow, null);
    assertThat(Equality.equal(shadow, legacy, null)).as("the other way round").isEqualTo(equal);
    for (Tolerance tolerance : TOLERANCES) {
      assertThat(Equality.equal(legacy, shadow, tolerance) || !equal)
          .as("with a tolerance")
          .isTrue();
    }
    if (!equal) {
      Diagnosis.of("total", legacy, shadow);
    }
  }

  /** The text as each kind of column would give it. */
  private static List<Value> readings(String text) {
    Value plain = new Value.Text(text, ZONE);
    JsonNode tree = ExactJson.parse(text);
    BigDecimal number = ValueParser.anyNumber(plain);
    return Stream.of(
            plain,
            new Value.Binary(text.getBytes(UTF_8)),
            ValueParser.time(text, ZONE, text.contains(".") ? ValueParser.EXACT : 0),
            number == null ? null : new Value.Num(number),
            tree == null ? null : new Value.Json(tree, ZONE),
            Intervals.of(plain),
            text.matches("[01]*") ? new Value.Bits(text, false) : null,
            tree == null ? null : ExactJson.value(tree, ZONE))
        .filter(Objects::nonNull)
        .toList();
  }
}
