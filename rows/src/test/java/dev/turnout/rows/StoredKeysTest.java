package dev.turnout.rows;

import static dev.turnout.rows.Comparison.counts;
import static dev.turnout.rows.Comparison.series;
import static dev.turnout.rows.Comparison.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.turnout.messages.Side;
import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows that do not spell the route's key as its message does. */
class StoredKeysTest {
  private static final String UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          POSTGRESQL | text | 'ord-a' | ORD-A
          POSTGRESQL | text | 'Ord-A' | ord-a
          POSTGRESQL | text | 'STRASSE' | straße
          POSTGRESQL | text | '0007' | 7
          POSTGRESQL | text | 'ab   ' | ab
          POSTGRESQL | char(8) | 'ab' | ~ab  ~
          POSTGRESQL | text | '7.50' | 7.5
          POSTGRESQL | numeric(9,2) | 7.5 | 07.500
          POSTGRESQL | bigint | 7 | ~ 7~
          POSTGRESQL | uuid | '$DASHED' | {$DASHED}
          POSTGRESQL | uuid | '$DASHED' | $HEX
          POSTGRESQL | bytea | decode('$HEX', 'hex') | $DASHED
          POSTGRESQL | jsonb | '"ab"' | ab
          POSTGRESQL | timestamp | '2026-03-01 10:00' | 2026-03-01 10:00:00
          MARIADB | varchar(9) | 'ORD-A' | ord-a
          MARIADB | varchar(9) COLLATE utf8mb4_bin | 'Ord-A' | ord-a
          MARIADB | char(32) | '$HEX' | $DASHED
          MARIADB | char(36) | upper('$DASHED') | $DASHED
          MARIADB | uuid | '$DASHED' | $HEX
          MARIADB | binary(16) | x'$HEX' | $DASHED
          MARIADB | binary(16) | 'ab' | ab
          MARIADB | varchar(9) | '7' | 007
          SQLITE | integer | 7 | 007
          SQLITE | text | '007' | 7
          SQLITE | real | 7.5 | 7.50
          SQLITE | blob | x'$HEX' | $DASHED
          SQLITE | text | 'AB' | ab
          """)
  void areComparedByLookupByFilterAndInASplit(Kind kind, String type, String stored, String sent) {
    assumeThat(kind == Kind.MARIADB && MariaDbServer.IS_MYSQL && type.equals("uuid"))
        .as("MySQL has no such type")
        .isFalse();
    String key = withUuid(sent);
    Table legacy = table(kind, "k " + type + ", v int").insert("(" + withUuid(stored) + ", 1)");
    Table shadow = table(kind, "k " + type + ", v int").insert("(" + withUuid(stored) + ", 2)");
    Comparison comparison = new Comparison(legacy.side(), shadow.side(), "key: k");
    comparison.mirrored.add(key);
    RowResult result = comparison.compare();
    assertThat(counts(result)).containsExactly(0, 1, 0, 0);
    assertThat(result.differingRowsOf(key)).isEqualTo(1);
    assertThat(result.differences().get(0).examples().get(0).routeKey()).isEqualTo(key);

    comparison.live.put(Side.LEGACY, List.of("other"));
    comparison.live.put(Side.CANDIDATE, List.of(key));
    assertThat(comparison.comparer().compareSplit().candidateRows()).isEqualTo(1);

    IntStream.range(0, 50_001).forEach(n -> comparison.mirrored.add("other" + n));
    assertThat(counts(comparison.compare())).containsExactly(0, 1, 0, 0);
    comparison.pending.add(key);
    assertThat(comparison.compare().pending()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          'ORD-' || n; ord-25000
          'ord-' || n; Ord-25000
          'Ord-' || n; Ord-25000
          'Ord-' || n; ord-25000
          lpad(n::text, 9, '0'); 25000
          rpad(n::text, 9); 25000
          lpad(n::text, 32, 'a'); aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaa25000
          """)
  void areFoundInALargeTable(String stored, String sent) {
    Table legacy = table(Kind.POSTGRESQL, "k text").insert(series(Kind.POSTGRESQL, 25_000, stored));
    Comparison comparison = new Comparison(legacy.side(), "{}", "key: k");
    comparison.mirrored.add(sent);
    assertThat(counts(comparison.compare())).containsExactly(0, 0, 1, 0);
  }

  @ParameterizedTest
  @EnumSource
  void areFoundThoughAllEarlierRowsSpellTheirKeysPlainly(Kind kind) {
    Table legacy =
        table(kind, kind == Kind.MARIADB ? "k varchar(40) COLLATE utf8mb4_bin" : "k text")
            .insert(series(kind, 20_001, "n + 100"))
            .insert(withUuid("('Ord-A'), ('0007'), (' b'), ('8.50'), ('$HEX')"));
    Comparison comparison = new Comparison(legacy.side(), "{}", "key: k");
    comparison.keyName = "k";
    comparison.mirrored.addAll(List.of("ord-a", "7", "b", "8.5", UUID));
    assertThat(counts(comparison.compare())).containsExactly(0, 0, 5, 0);

    legacy.insert("('ord-a'), ('7'), ('b')");
    assertThatThrownBy(comparison::compare).hasMessageContaining("3 keys stand in");
  }

  @Test
  void pairWithTheRowsThatTheShadowReported() {
    Table legacy = table(Kind.MARIADB, "k binary(16), v int").insert(withUuid("(x'$HEX', 1)"));
    Comparison comparison = new Comparison(legacy.side(), "{}", "key: k");
    comparison.mirrored.add(UUID);
    comparison.inert.add("{\"k\": \"" + UUID + "\", \"v\": 1}");
    assertThat(counts(comparison.compare())).containsExactly(1, 0, 0, 0);
  }

  @Test
  void differWhereOnlyOneSideChangesTheCase() {
    Comparison comparison =
        new Comparison(table(Kind.SQLITE, "k").insert("('ab')").side(), "{}", "key: k");
    comparison.mirrored.add("ab");
    comparison.inert.add("{\"k\": \"AB\"}");
    assertThat(Comparison.causes(comparison.compare()))
        .containsExactly("1 k case_or_whitespace case");
  }

  @ParameterizedTest
  @EnumSource
  void areInconclusiveBesideRowsThatDo(Kind kind) {
    Table legacy = table(kind, "k varchar(9)").insert("('a'), ('A'), ('b'), ('B'), ('c'), ('C')");
    Comparison comparison = new Comparison(legacy.side(), "{}", "key: k");
    comparison.mirrored.addAll(List.of("a", "b", "c"));
    assertThatThrownBy(comparison::compare)
        .isInstanceOf(RowsException.class)
        .hasMessageContaining("3 keys stand in the route_key column k");
  }

  private static String withUuid(String text) {
    return text.replace("$DASHED", UUID).replace("$HEX", UUID.replace("-", ""));
  }
}
