package dev.turnout.rows.values;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DifferenceShapeTest {
  @Test
  void aFlagHasNoShapeHoweverItIsStored() {
    assertThat(shape(number("0"), number("1"))).isNull();
    assertThat(shape(text("1"), text("0"))).isNull();
    assertThat(shape(text("M"), text("m"))).isNull();
    assertThat(shape(new Value.Binary(new byte[] {1}), new Value.Binary(new byte[] {10}))).isNull();
    assertThat(shape(number("10"), number("20")))
        .isEqualTo("the shadow's is higher, by 10% or more");
  }

  @Test
  void hashesHaveNone() {
    String one = new HashedValue("0123abcd", 's', 5, "a".repeat(24), null).text();
    String other = new HashedValue("0123abcd", 's', 5, "7".repeat(24), null).text();
    assertThat(shape(text(one), text(other))).isNull();
    assertThat(shape(text("Dear " + one), text("Dear " + other))).isNull();
  }

  private static Value text(String text) {
    return new Value.Text(text, ZoneOffset.UTC);
  }

  private static Value number(String digits) {
    return new Value.Num(new BigDecimal(digits));
  }

  private static @Nullable String shape(Value legacy, Value shadow) {
    return DifferenceShape.of(ValueText.show(legacy, 1000), ValueText.show(shadow, 1000));
  }
}
