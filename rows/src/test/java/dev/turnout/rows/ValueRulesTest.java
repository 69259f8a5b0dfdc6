package dev.turnout.rows;

import static dev.turnout.rows.Comparison.counts;
import static dev.turnout.rows.Comparison.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          POSTGRESQL | numeric | 9007199254740993.10 | MARIADB | decimal(30,4) | 9007199254740993.1 | same
          POSTGRESQL | numeric | 0.1000000000000000000001 | MARIADB | double | 0.1 | rounding
          POSTGRESQL | numeric | -0.00012300 | SQLITE | real | -0.000123 | same
          POSTGRESQL | numeric | 1200000 | SQLITE | text | '1200000.00' | same
          POSTGRESQL | bigint | 9007199254740993 | SQLITE | integer | 9007199254740992 | rounding
          POSTGRESQL | numeric | 18446744073709551615 | MARIADB | bigint unsigned | 18446744073709551615 | same
          POSTGRESQL | numeric | 12.34 | MARIADB | int | 1234 | scale
          POSTGRESQL | numeric | 12.34 | MARIADB | decimal(9,2) | 17.80 | value
          POSTGRESQL | numeric | 'NaN' | POSTGRESQL | float8 | 'NaN' | same
          POSTGRESQL | money | 1234.5 | SQLITE | real | 1234.5 | same
          POSTGRESQL | real | 0.1 | MARIADB | float | 0.1 | same
          MARIADB | float | 1.0000001 | MARIADB | float | 1.0000002 | rounding
          MARIADB | double | 0.30000000000000004 | SQLITE | real | 0.3 | rounding
          MARIADB | int(5) zerofill | 7 | SQLITE | integer | 7 | same
          MARIADB | year | 2026 | SQLITE | integer | 2026 | same
          MARIADB | int | 7 | SQLITE | text | '007' | number_format
          SQLITE | text | '1.10' | SQLITE | text | '1.1' | number_format
          POSTGRESQL | bool | true | MARIADB | bit(1) | 1 | same
          POSTGRESQL | bool | true | MARIADB | tinyint(1) | 2 | value
          POSTGRESQL | bool | false | SQLITE | integer | NULL | null_against_value
          POSTGRESQL | text | NULL | MARIADB | text | NULL | same
          POSTGRESQL | text | NULL | MARIADB | text | 'NULL' | null_against_value
          POSTGRESQL | jsonb | 'null' | POSTGRESQL | jsonb | NULL | null_against_value
          POSTGRESQL | char(5) | 'é🚂' | MARIADB | varchar(5) | 'é🚂' | same
          MARIADB | text charset latin1 | 'é' | SQLITE | text | 'é' | same
          MARIADB | varchar(5) | 'é' | MARIADB | varchar(5) | 'e' | value
          MARIADB | enum('a','b') | 'b' | SQLITE | text | 'b' | same
          SQLITE | text | CAST(x'fe' AS TEXT) | SQLITE | text | CAST(x'ff' AS TEXT) | value
          POSTGRESQL | bytea | '\\x00ff' | MARIADB | blob | x'00ff' | same
          MARIADB | varbinary(9) | x'fe' | SQLITE | blob | x'ff' | value
          POSTGRESQL | uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | MARIADB | binary(16) | x'a0eebc999c0b4ef8bb6d6bb9bd380a11' | same
          MARIADB | uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | SQLITE | text | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | same
          POSTGRESQL | inet | '192.0.2.1' | MARIADB | inet4 | '192.0.2.1' | same
          POSTGRESQL | int[] | '{1,2}' | MARIADB | json | '[1, 2]' | same
          POSTGRESQL | json | '[1, 2]' | MARIADB | json | '[2, 1]' | value
          POSTGRESQL | json | '{"a": 1, "a": 2}' | SQLITE | text | '{"a": 2}' | value
          SQLITE | text | '{"a": 1} x' | SQLITE | text | '{"a": 1} y' | value
          SQLITE | text | '[1e999999999]' | SQLITE | text | '[1]' | value
          POSTGRESQL | timestamptz | '2026-03-01 12:00:00.4+02' | MARIADB | datetime | '2026-03-01 10:00:00' | same
          POSTGRESQL | timestamptz | '2026-03-01 12:00:00.6+02' | MARIADB | datetime | '2026-03-01 10:00:01' | same
          POSTGRESQL | timestamptz | '2026-03-01 12:00:00.4+02' | MARIADB | datetime | '2026-03-01 10:00:01' | time
          POSTGRESQL | timestamp | '2026-03-01 10:00:00.4' | MARIADB | datetime(6) | '2026-03-01 10:00:00' | time_precision
          POSTGRESQL | timestamp(3) | '1969-03-01 10:00:00.123' | SQLITE | text | '1969-03-01T10:00:00.123456Z' | same
          POSTGRESQL | timestamp | 'infinity' | POSTGRESQL | timestamp | '-infinity' | value
          POSTGRESQL | date | '2026-03-01' | SQLITE | date | '2026-03-01 00:00:00' | same
          MARIADB | date | '2026-03-01' | POSTGRESQL | timestamp | '2026-03-01 00:00:01' | value
          MARIADB | time(6) | '10:00:00.5' | POSTGRESQL | time | '10:00:00.5' | same
          MARIADB | time(3) | '10:00:00' | POSTGRESQL | time | '10:00:00' | same
          MARIADB | datetime | '0000-00-00 00:00:00' | MARIADB | datetime | NULL | null_against_value
          POSTGRESQL | bit(8) | B'00000101' | MARIADB | bit(8) | 5 | same
          POSTGRESQL | bit(8) | B'00000010' | MARIADB | bit(8) | 10 | value
          POSTGRESQL | bit(4) | B'0101' | SQLITE | integer | 5 | same
          POSTGRESQL | varbit | B'01' | POSTGRESQL | varbit | B'001' | value
          MARIADB | bit(64) | 18446744073709551615 | POSTGRESQL | numeric | 18446744073709551615 | same
          MARIADB | bit(16) | 258 | SQLITE | blob | x'0102' | same
          POSTGRESQL | interval | '1 day' | POSTGRESQL | interval | '24 hours' | same
          POSTGRESQL | interval | '1 day 2 hours' | MARIADB | time(3) | '26:00:00' | same
          POSTGRESQL | interval | '-90 minutes' | MARIADB | time | '-01:30:00' | same
          POSTGRESQL | interval | '-90 minutes' | MARIADB | time | '01:30:00' | value
          POSTGRESQL | interval | '1 month' | POSTGRESQL | interval | '30 days' | value
          POSTGRESQL | timestamptz[] | '{2026-03-01 12:00+02,NULL}' | POSTGRESQL | timestamp[] | '{2026-03-01 10:00,NULL}' | same
          POSTGRESQL | timestamptz[] | '{2026-03-01 12:00+02}' | POSTGRESQL | timestamp[] | '{2026-03-01 12:00}' | value
          POSTGRESQL | timestamptz(0)[] | '{2026-03-01 10:00Z}' | MARIADB | json | '["2026-03-01 10:00:00.2"]' | same
          POSTGRESQL | timestamptz[] | '{2026-03-01 10:00Z}' | MARIADB | json | '["2026-03-01 10:00:00.2"]' | value
          POSTGRESQL | interval[] | '{{1 day},{2 days}}' | POSTGRESQL | interval[] | '{{24:00},{48:00}}' | same
          POSTGRESQL | int[] | '{1,2}' | POSTGRESQL | int[] | '{1,2,3}' | value
          MARIADB | binary(16) | x'a0eebc999c0b4ef8bb6d6bb9bd380a11' | SQLITE | text | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | same
          """)
  void comparesByMeaning(
      Kind legacyKind,
      String legacyType,
      String legacy,
      Kind shadowKind,
      String shadowType,
      String shadow,
      String expected) {
    assumeThat(MariaDbServer.IS_MYSQL && legacy.contains("0000-00-00"))
        .as("MySQL refuses zero dates by default")
        .isFalse();
    RowResult result =
        Comparison.ofAll(
                one(legacyKind, legacyType, legacy), one(shadowKind, shadowType, shadow), "key: k")
            .compare();
    assertThat(result.compared()).isEqualTo(1);
    assertThat(result.matched() == 1 ? "same" : result.differences().get(0).cause().label())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "2026-07-01 12:00:00, 2026-07-01 10:00:00, 1",
    "2026-07-01 12:00:00, 2026-07-01 12:00:00, 0",
    "2026-10-25 02:30:00, 2026-10-25 00:30:00, 1",
    "2026-10-25 02:30:00, 2026-10-25 01:30:00, 1",
    "2026-03-29 02:30:00, 2026-03-29 01:30:00, 0"
  })
  void readsTimesWithoutAZoneInTheSidesZone(String berlin, String utc, int matched) {
    Table legacy = one(Kind.MARIADB, "datetime", "'" + berlin + "'");
    Table shadow = one(Kind.MARIADB, "datetime", "'" + utc + "'");
    Comparison comparison =
        new Comparison(legacy.side("zone: Europe/Berlin"), shadow.side(), "key: k, scope: all");
    assertThat(comparison.compare().matched()).isEqualTo(matched);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          MARIADB | bit(8) | 5 | 5 | 1
          MARIADB | bit(8) | 5 | "5" | 1
          MARIADB | bit(8) | 5 | "00000101" | 1
          MARIADB | bit(8) | 101 | "00000101" | 0
          MARIADB | bit(1) | 1 | "\\u0001" | 1
          MARIADB | bit(1) | 0 | false | 1
          MARIADB | bit(1) | 0 | true | 0
          POSTGRESQL | bit(4) | B'0101' | 5 | 1
          POSTGRESQL | bit(4) | B'0101' | "0101" | 1
          POSTGRESQL | interval | '26 hours' | "P1DT2H" | 1
          POSTGRESQL | interval | '26 hours' | "1 day, 2:00:00" | 1
          POSTGRESQL | interval | '26 hours' | 93600.0 | 1
          POSTGRESQL | interval | '26 hours' | "PT25H" | 0
          POSTGRESQL | interval | '-1 hour' | "-1 day, 23:00:00" | 1
          POSTGRESQL | interval | '14 months -3 days 1.5 seconds' | "P1Y2M-3DT1.5S" | 1
          POSTGRESQL | interval | '90 minutes' | "1 hour 30 minutes" | 1
          POSTGRESQL | interval | '0' | "" | 0
          MARIADB | time | '10:00:00' | "10:00:00.000000" | 1
          POSTGRESQL | timestamptz[] | '{2026-03-01 10:00Z}' | ["2026-03-01T12:00:00.000+02:00"] | 1
          POSTGRESQL | timestamptz[] | '{2026-03-01 10:00Z}' | ["2026-03-01T10:00:01Z"] | 0
          POSTGRESQL | timestamptz[] | '{2026-03-01 10:00Z,NULL}' | "{\\"2026-03-01 11:00:00+01\\",NULL}" | 1
          POSTGRESQL | time[] | '{10:00:00.5}' | ["10:00:00.500000"] | 1
          POSTGRESQL | date[] | '{2026-03-01}' | ["2026-03-01T00:00:00Z"] | 1
          POSTGRESQL | int[] | '{}' | [] | 1
          POSTGRESQL | int[] | '{1}' | "{1,{2}}" | 0
          """)
  void comparesWithWhatTheShadowReported(
      Kind kind, String type, String stored, String reported, int matched) {
    Comparison comparison =
        new Comparison(one(kind, type, stored).side(), "{}", "key: k, scope: all");
    comparison.inert.add("{\"k\": 1, \"v\": " + reported + "}");
    assertThat(counts(comparison.compare())).containsExactly(matched, 1 - matched, 0, 0);
  }

  @Test
  void readsInvisibleColumns() {
    Table legacy = table(Kind.MARIADB, "k int INVISIBLE, a int, v int INVISIBLE");
    Table shadow = table(Kind.MARIADB, "k int INVISIBLE, a int, v int INVISIBLE");
    legacy.run("INSERT INTO $T (k, a, v) VALUES (1, 1, 5)");
    shadow.run("INSERT INTO $T (k, a, v) VALUES (1, 1, 9)");
    assertThat(Comparison.causes(Comparison.ofAll(legacy, shadow, "key: k").compare()))
        .containsExactly("1 v value");
  }

  @Test
  void doesNotDependOnTheZoneOfTheServerOrTheProcess() {
    Table mariadb = one(Kind.MARIADB, "timestamp", "FROM_UNIXTIME(1772359200)");
    Table postgres = one(Kind.POSTGRESQL, "timestamptz", "to_timestamp(1772359200)");
    TimeZone own = TimeZone.getDefault();
    try {
      mariadb.run("SET GLOBAL time_zone = '-07:00'");
      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
      assertThat(counts(Comparison.ofAll(mariadb, postgres, "key: k").compare()))
          .containsExactly(1, 0, 0, 0);
    } finally {
      TimeZone.setDefault(own);
      mariadb.run("SET GLOBAL time_zone = 'SYSTEM'");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "10.00, 10.01, 0.01, 1",
    "10.00, 10.011, 0.01, 0",
    "200, 202, 1%, 1",
    "200, 202.01, 1%, 0",
    "1.10, 1.1, 0, 1",
    "1, 2, 5s, 0",
    "2026-03-01 10:00:00, 2026-03-01 10:00:05, 5s, 1",
    "2026-03-01 10:00:00, 2026-03-01 10:00:05.001, 5s, 0"
  })
  void allowsTheToleranceAndNoMore(String legacy, String shadow, String tolerance, int matched) {
    Comparison comparison =
        Comparison.ofAll(
            one(Kind.SQLITE, "text", "'" + legacy + "'"),
            one(Kind.SQLITE, "text", "'" + shadow + "'"),
            "key: k, tolerance: {v: " + tolerance + "}");
    assertThat(comparison.compare().matched()).isEqualTo(matched);
  }

  private static Table one(Kind kind, String type, String value) {
    return table(kind, "k int, v " + type).insert("(1, " + value + ")");
  }
}
