package dev.turnout.rows.selection;

import static dev.turnout.rows.Comparison.series;
import static dev.turnout.rows.Comparison.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.messages.Side;
import dev.turnout.rows.Comparison;
import dev.turnout.rows.Comparison.Table;
import dev.turnout.rows.RowsException;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RouteKeyCheckTest {
  private static final String COLUMNS = "id int, order_id int, customer_id int, total int";

  @ParameterizedTest
  @EnumSource
  void namesTheColumnThatHoldsTheKey(Kind kind) {
    Comparison comparison = twins(kind, 1000, "n, n + 700, n % 50, n % 900", "key: id");
    comparison.mirrored.addAll(keys(701, 1700));
    comparison.live.put(Side.LEGACY, keys(701, 1500));
    comparison.live.put(Side.CANDIDATE, keys(1501, 1700));
    String message =
        "the route_key column id does not seem to hold the route's key: order_id does; write route_key: order_id";
    assertThatThrownBy(comparison::compare).isInstanceOf(RowsException.class).hasMessage(message);
    assertThatThrownBy(comparison.comparer()::compareSplit).hasMessage(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          30000; n, n + 500, 1, 1; 29501; 30500; key: id
          1000; n, n + 5000, 1, 1; 5001; 6000; key: id
          1000; n, n + 700, 1, 1; 701; 1700; key: id, sample: 20%
          200; n, n * 5, 1, 1; 1; 1000; key: id, route_key: customer_id
          3000; n, (n + 2) / 3, n % 3 + 1, 1; 1; 1000; key: [customer_id, order_id]
          """)
  void findsOtherAccidentalOverlaps(
      int rows, String values, int firstKey, int lastKey, String settings) {
    Comparison comparison = twins(Kind.POSTGRESQL, rows, values, settings);
    comparison.mirrored.addAll(keys(firstKey, lastKey));
    assertThatThrownBy(comparison::compare).hasMessageEndingWith("write route_key: order_id");
  }

  @Test
  void goesByTheKeysNameWhereEveryKeyMeetsAnId() {
    Comparison comparison = twins(Kind.POSTGRESQL, 5000, "n, n - 2000, 1, 1", "key: id");
    comparison.mirrored.addAll(keys(2001, 3000));
    comparison.keyName = "order.id";
    assertThatThrownBy(comparison::compare).hasMessageEndingWith("write route_key: order_id");
  }

  @Test
  void aColumnNamedLikeTheKeysLastWordIsStillChecked() {
    Table legacy =
        table(Kind.SQLITE, "number, order_number").insert(series(Kind.SQLITE, 1000, "n, n + 700"));
    Table shadow =
        table(Kind.SQLITE, "number, order_number").insert(series(Kind.SQLITE, 1000, "n, n + 700"));
    Comparison comparison = new Comparison(legacy.side(), shadow.side(), "key: number");
    comparison.mirrored.addAll(keys(701, 1700));
    comparison.keyName = "order_number";
    assertThatThrownBy(comparison::compare).hasMessageEndingWith("write route_key: order_number");
  }

  @Test
  void findsACounterThoughNoColumnHoldsTheKey() {
    Table legacy = table(Kind.SQLITE, "invoice_no, v").insert(series(Kind.SQLITE, 1000, "n, 1"));
    Comparison comparison = new Comparison(legacy.side(), "{}", "key: invoice_no");
    keys(1, 1000).forEach(n -> comparison.inert.add("{\"invoice_no\": " + n + ", \"v\": 1}"));
    comparison.mirrored.addAll(keys(901, 1900));
    assertThatThrownBy(comparison::compare)
        .hasMessageContaining("meets only 100 of 1000 keys; set route_key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          100; n, n * 10, n * 7, n * 3; 1; 1000; key: order_id; 100
          100; n, n, n * 7, n * 3; 1; 1000; key: order_id; 100
          500; n, (n + 4) / 5 * 10, n * 2, n; 1; 1000; key: [order_id, id]; 500
          3000; n, n * 10, n % 900, n; 29001; 30000; key: order_id; 100
          3000; n, n * 10, n, n; 1001; 2000; key: order_id; 100
          5000; n, n % 900, n % 1000, n % 1000; 1; 1000; key: id; 1000
          300; n * 10, n, n, n; 2001; 3000; key: id; 100
          """)
  void doesNotBlameAJobThatWritesNowAndThen(
      int rows, String values, int firstKey, int lastKey, String settings, int matched) {
    Comparison comparison = twins(Kind.POSTGRESQL, rows, values, settings);
    comparison.mirrored.addAll(keys(firstKey, lastKey));
    assertThat(Comparison.counts(comparison.compare())).containsExactly(matched, 0, 0, 0);
  }

  @Test
  void leavesAShadowThatStoppedWritingToTheCounts() {
    Table legacy = table(Kind.SQLITE, "id").insert(series(Kind.SQLITE, 1000, "n"));
    Table shadow = table(Kind.SQLITE, "id").insert(series(Kind.SQLITE, 600, "n"));
    Comparison comparison = new Comparison(legacy.side(), shadow.side(), "key: id");
    comparison.mirrored.addAll(keys(501, 1000));
    assertThat(Comparison.counts(comparison.compare())).containsExactly(100, 0, 400, 0);
  }

  private static Comparison twins(Kind kind, int rows, String values, String settings) {
    Table legacy = table(kind, COLUMNS).insert(series(kind, rows, values));
    Table shadow = table(kind, COLUMNS).insert(series(kind, rows, values));
    return new Comparison(legacy.side(), shadow.side(), settings);
  }

  private static List<String> keys(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(String::valueOf).toList();
  }
}
