package dev.turnout.rows;

import static dev.turnout.rows.Comparison.series;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LiveSplitTest {
  private static final int ORDERS = 5000;

  private final Table table =
      Comparison.table(
          Kind.POSTGRESQL,
          "k int, status text, coupon text, total numeric, at timestamp, token text");
  private final Comparison comparison = new Comparison(table.side(), "{}", "key: k");

  @BeforeEach
  void splitOrdersNinetyToTen() {
    table.insert(
        series(
            Kind.POSTGRESQL,
            ORDERS,
            """
            n, CASE WHEN hashint4(n) % 5 = 0 THEN 'open' WHEN n = 7 THEN 'rare' ELSE 'paid' END,
            CASE WHEN hashint4(-n) % 2 = 0 THEN 'SALE' END, abs(hashtext(n::text) % 100000) / 100.0,
            timestamp '2026-03-01' + n * interval '1s', md5(n::text)"""));
    for (Side side : List.of(Side.LEGACY, Side.CANDIDATE)) {
      comparison.live.put(
          side,
          IntStream.rangeClosed(1, ORDERS)
              .filter(order -> (order % 10 == 0) == (side == Side.CANDIDATE))
              .mapToObj(String::valueOf)
              .toList());
    }
  }

  @Test
  void flagsNothingForEqualConsumers() {
    assertThat(comparison.comparer().compareSplit())
        .isEqualTo(new SplitResult(4500, 500, List.of()));
  }

  @Test
  void flagsNullRatesValuesAndRanges() {
    table.run(
        "UPDATE $T SET status = upper(status), coupon = NULL, total = total * 100, at = at + interval '2h' WHERE k % 10 = 0");
    List<SplitResult.Flag> flags = comparison.comparer().compareSplit().flags();
    assertThat(flags)
        .extracting(flag -> flag.column() + " " + flag.kind())
        .containsExactly("status VALUES", "coupon NULL_RATE", "total SCALE", "at RANGE");
    assertThat(flags.get(0).legacy()).extracting(ShownValue::value).containsExactly("paid", "open");
    assertThat(flags.get(0).candidate())
        .extracting(ShownValue::value)
        .containsExactly("PAID", "OPEN");
    assertThat(flags.toString()).doesNotContain("PAID");
  }

  @ParameterizedTest
  @CsvSource({
    "total / 100, SCALE",
    "-total, SCALE",
    "total + 300, SHIFT",
    "total / 1.25, SHIFT",
    "total + 1000 * (k % 400 = 0)::int, RANGE"
  })
  void tellsHowNumbersDiffer(String total, SplitResult.Kind kind) {
    table.run("UPDATE $T SET total = " + total + " WHERE k % 10 = 0");
    assertThat(comparison.comparer().compareSplit().flags())
        .extracting(SplitResult.Flag::kind)
        .containsExactly(kind);
  }

  @Test
  void aNumberThatGrowsSlowlyIsNoShiftThoughTheShareBeganLate() {
    table.run("UPDATE $T SET total = 1000000 + CASE WHEN k % 10 = 0 THEN 4000 + k / 5 ELSE k END");

    assertThat(comparison.comparer().compareSplit().flags())
        .extracting(SplitResult.Flag::kind)
        .containsExactly(SplitResult.Kind.RANGE);
  }

  @Test
  void oneBusyKeyIsChanceAndHidesNoOtherDifference() {
    table.run("INSERT INTO $T SELECT t.* FROM $T t, generate_series(1, 1000) WHERE k = 10");
    assertThat(comparison.comparer().compareSplit().flags()).isEmpty();

    table.run("UPDATE $T SET coupon = NULL, total = total * 100 WHERE k % 10 = 0");
    table.run("INSERT INTO $T SELECT * FROM $T WHERE k % 10 = 0");
    assertThat(comparison.comparer().compareSplit().flags())
        .extracting(flag -> flag.column() + " " + flag.kind())
        .containsExactly("k ROW_COUNT", "coupon NULL_RATE", "total SCALE");
  }

  @Test
  void flagsACandidateThatWritesNothing() {
    table.run("DELETE FROM $T WHERE k % 10 = 0");
    assertThat(comparison.comparer().compareSplit().flags())
        .extracting(SplitResult.Flag::summary)
        .containsExactly("legacy writes 1.00 rows a key and the candidate 0.00");
  }
}
