package dev.turnout.rows;

import static dev.turnout.rows.Comparison.causes;
import static dev.turnout.rows.Comparison.counts;
import static dev.turnout.rows.Comparison.series;
import static dev.turnout.rows.Comparison.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.messages.Side;
import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RowComparerTest {
  @ParameterizedTest
  @EnumSource
  void comparesOnlyMirroredKeysWhateverTheCollation(Kind kind) {
    String columns = "k varchar(20), v int";
    Table legacy =
        table(kind, columns).insert("('a', 1), ('A', 2), ('a ', 3), ('o''k', 4), ('é🚂', 5)");
    Table shadow = table(kind, columns).insert("('a', 1), ('A', 9), ('o''k', 4), ('é🚂', 6)");
    Comparison comparison = new Comparison(legacy.side(), shadow.side(), "key: k");
    assertThat(comparison.compare().compared()).isZero();
    comparison.mirrored.addAll(List.of("a", "a"));
    assertThat(counts(comparison.compare())).containsExactly(1, 0, 0, 0);
    comparison.mirrored.add("é🚂");
    assertThat(counts(comparison.compare())).containsExactly(1, 1, 0, 0);
    comparison.mirrored.addAll(List.of("o'k", "') OR 1=1 --\\", "\0"));
    assertThat(counts(comparison.compare())).containsExactly(2, 1, 0, 0);
    assertThat(counts(Comparison.ofAll(legacy, shadow, "key: k").compare()))
        .containsExactly(2, 2, 1, 0);
  }

  @ParameterizedTest
  @EnumSource
  void findsTheSameRowsForFewKeysAndForVeryMany(Kind kind) {
    Table legacy =
        table(kind, "id int, order_id bigint, line int").insert("(1, 7, 1), (2, 7, 2), (3, 8, 1)");
    Table shadow =
        table(kind, "id int, order_id varchar(9), line int").insert("(1, '7', 1), (2, '7', 3)");
    Comparison comparison =
        new Comparison(legacy.side(), shadow.side(), "key: id, route_key: order_id");
    comparison.mirrored.addAll(List.of("7", "not-a-number", "99999999999999999999999", "7.5"));
    RowResult few = comparison.compare();
    assertThat(counts(few)).containsExactly(1, 1, 0, 0);
    IntStream.range(100, 400_000).mapToObj(String::valueOf).forEach(comparison.mirrored::add);
    assertThat(comparison.compare())
        .usingRecursiveComparison()
        .ignoringFields("keys.inScope")
        .isEqualTo(few);
  }

  @Test
  void findsUuidKeysInAnyCase() {
    String id = "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11";
    Table legacy = table(Kind.POSTGRESQL, "k uuid").insert("('" + id + "')");
    Table shadow = table(Kind.MARIADB, "k char(36)").insert("('" + id + "')");
    Comparison comparison = new Comparison(legacy.side(), shadow.side(), "key: k");
    comparison.mirrored.addAll(List.of(id, "other"));
    assertThat(counts(comparison.compare())).containsExactly(1, 0, 0, 0);
  }

  @Test
  void doesNotCountWhatTheSlowerSideHasYetToWrite() {
    Comparison comparison = sqlite("(1, 1), (2, 1), (3, 2), (4, 1)", "(1, 1), (3, 1)", "");
    comparison.pending.addAll(List.of("2", "3"));
    RowResult result = comparison.compare();
    assertThat(counts(result)).containsExactly(1, 0, 1, 0);
    assertThat(result.pending()).isEqualTo(3);
  }

  @Test
  void comparesRepeatedKeysAsMultisets() {
    assertThat(
            counts(
                sqlite("(1, 5), (1, 5), (1, 6), (NULL, 1)", "(1, 6), (NULL, 1), (1, 5)", "")
                    .compare()))
        .containsExactly(3, 0, 1, 0);
    assertThat(counts(sqlite("(1, 5), (1, 5)", "(1, 5), (1, 6), (1, 7)", "").compare()))
        .containsExactly(1, 1, 0, 1);
    assertThat(counts(sqlite("(1, 5), (1, 6)", "(1, 6), (1, 7)", "tolerance: {v: 1}").compare()))
        .containsExactly(2, 0, 0, 0);
  }

  @Test
  void pairsThousandsOfRowsUnderOneKey() {
    Table legacy =
        table(Kind.POSTGRESQL, "k int, v numeric(9, 2)")
            .insert(series(Kind.POSTGRESQL, 3000, "1, n"));
    Table shadow =
        table(Kind.SQLITE, "k int, v int").insert(series(Kind.SQLITE, 3001, "1, 3003 - n"));
    Comparison comparison = Comparison.ofAll(legacy, shadow, "key: k");
    assertThat(counts(comparison.compare())).containsExactly(2999, 1, 0, 1);
    assertThatThrownBy(
            () ->
                new RowComparer(comparison.config(), comparison, RowProgress.NONE, 10_000)
                    .compare(Side.LEGACY))
        .hasMessageContaining("6001 rows share one key");
  }

  @Test
  void renamesIgnoresAndSuggestsButNeverIgnoresByItself() {
    Table legacy =
        table(Kind.MARIADB, "id int, `order` int, line int, Total int, at datetime")
            .insert(series(Kind.MARIADB, 10, "n, n DIV 2, n % 2, 5, '2026-03-01 10:00:00'"));
    Table shadow =
        table(Kind.POSTGRESQL, "amount int, line int, order_id int, id int, at timestamp")
            .insert(series(Kind.POSTGRESQL, 10, "5, n % 2, n / 2, n + 70, '2026-03-01 10:00:07'"));
    RowResult result =
        Comparison.ofAll(legacy, shadow, "key: [order, line], rename: {order: order_id}").compare();
    assertThat(causes(result))
        .containsExactly(
            "10 Total missing_column only legacy has it",
            "10 amount missing_column only the shadow has it",
            "10 at time_offset shadow is 7s later",
            "10 id value");
    assertThat(result.suggestions())
        .extracting(RowResult.Suggestion::column)
        .containsExactly("Total", "amount", "at", "id");
    String settled =
        "key: [order, line], rename: {order: order_id, total: amount}, ignore: [ID], tolerance: {at: 1m}";
    assertThat(counts(Comparison.ofAll(legacy, shadow, settled).compare()))
        .containsExactly(10, 0, 0, 0);
  }

  @Test
  void givesTheSameResultWhenRowsOverflowToDisk() {
    Table legacy =
        table(Kind.POSTGRESQL, "k int, v text")
            .insert(series(Kind.POSTGRESQL, 60_000, "n, repeat('x', 200)"));
    Table shadow =
        table(Kind.POSTGRESQL, "k int, v text")
            .insert(
                series(
                    Kind.POSTGRESQL, 60_000, "60004 - n, repeat('x', 200 - (n % 100 = 0)::int)"));
    Comparison comparison = Comparison.ofAll(legacy, shadow, "key: k");
    List<List<Long>> progress = new ArrayList<>();
    RowResult result =
        new RowComparer(
                comparison.config(),
                comparison,
                (read, done) -> progress.add(List.of(read, done)),
                100_000)
            .compare(Side.LEGACY);
    assertThat(counts(result)).containsExactly(59_397, 600, 3, 3);
    assertThat(result).isEqualTo(comparison.compare());
    assertThat(progress).hasSizeGreaterThan(10).last().isEqualTo(List.of(120_000L, 120_000L));
  }

  @Test
  void samplesTheSameKeysInEveryDatabase() {
    Table legacy = table(Kind.MARIADB, "k int").insert(series(Kind.MARIADB, 5000, "n"));
    Table shadow = table(Kind.SQLITE, "k text").insert(series(Kind.SQLITE, 5000, "n"));
    RowResult all = Comparison.ofAll(legacy, shadow, "key: k, sample: 10%").compare();
    assertThat(all.matched()).isBetween(430L, 570L).isEqualTo(all.compared());
    Comparison scoped = new Comparison(legacy.side(), shadow.side(), "key: k, sample: 10%");
    IntStream.rangeClosed(1, 5000).mapToObj(String::valueOf).forEach(scoped.mirrored::add);
    assertThat(counts(scoped.compare())).isEqualTo(counts(all));
  }

  @Test
  void comparesTheCandidateWithTheShadowUnderLegacysNames() {
    Table legacy = table(Kind.SQLITE, "k, total, at").insert("(1, 0, NULL)");
    String columns = "order_id int, amount int, at timestamp, note text";
    Table candidate =
        table(Kind.POSTGRESQL, columns)
            .insert("(1, 5, '2026-07-01 12:00', NULL), (2, 5, NULL, NULL), (3, 5, NULL, NULL)");
    Table shadow =
        table(Kind.POSTGRESQL, columns)
            .insert("(1, 6, '2026-07-01 10:00', NULL), (2, 9, NULL, NULL), (3, 5, NULL, 'x')");
    String settings =
        "key: k, rename: {k: order_id, total: amount}, tolerance: {total: 1}, candidate: ";
    RowComparer comparer =
        Comparison.ofAll(legacy, shadow, settings + candidate.side("zone: Europe/Berlin"))
            .comparer();
    RowResult result = comparer.compare(Side.CANDIDATE);
    assertThat(counts(result)).containsExactly(1, 2, 0, 0);
    assertThat(causes(result))
        .containsExactly("1 note null_against_value candidate is null", "1 total value");
    assertThatThrownBy(
            () ->
                Comparison.ofAll(legacy, shadow, settings + shadow.side())
                    .comparer()
                    .compare(Side.CANDIDATE))
        .hasMessageContaining("could never differ");
  }

  @Test
  void renamesForACandidateThatWritesLegacysTable() {
    Table live = table(Kind.SQLITE, "k, total").insert("(1, 5)");
    Table shadow = table(Kind.SQLITE, "k, amount").insert("(1, 5)");
    Comparison comparison = Comparison.ofAll(live, shadow, "key: k, rename: {total: amount}");
    assertThat(counts(comparison.comparer().compare(Side.CANDIDATE))).containsExactly(1, 0, 0, 0);
  }

  @Test
  void countsDifferingRowsByTheMessagesKey() {
    Comparison comparison =
        sqlite("(7, 1), (7, 2), (8, 1), ('ab', 1), (9, 1)", "(7, 3), (8, 1), (10, 1)", "");
    comparison.pending.add("9");
    RowResult result = comparison.compare();
    assertThat(List.of("007", "8", "AB", "9", "10", "11"))
        .map(result::differingRowsOf)
        .containsExactly(2, 0, 1, 0, 1, 0);
  }

  @Test
  void exportsOneKeysRowsUncut() {
    String text = "x".repeat(5000);
    KeyRows rows =
        sqlite("(1, '" + text + "'), (2, 0)", "(1, 7), (1, 8)", "").comparer().rowsOf("1");
    assertThat(rows.legacy()).extracting(row -> row.get("v").value()).containsExactly(text);
    assertThat(rows.shadow()).extracting(row -> row.get("v").value()).containsExactly("7", "8");
  }

  private static Comparison sqlite(String legacy, String shadow, String settings) {
    return Comparison.ofAll(
        table(Kind.SQLITE, "k, v").insert(legacy),
        table(Kind.SQLITE, "k, v").insert(shadow),
        "key: k, " + settings);
  }
}
