package dev.turnout.comparator.invariants;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Invariants on each kind of database. */
class InvariantQueriesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void aNewViolationOnTheCandidatesKeyAbortsAndShowsNoValue(Kind kind) {
    Shop shop = new Shop(folder, kind);
    shop.query("SELECT owed, account FROM debts;", ", route_key: ACCOUNT");
    assertThat(shop.look().status()).isEqualTo(PASS);
    shop.finishes(CANDIDATE, "ann@example.org");
    shop.owes("Ann@Example.org", 77.25);
    List<Check> checks = List.of(shop.look(), shop.look());
    assertThat(checks).extracting(Check::status).containsExactly(INCONCLUSIVE, ABORT);
    assertThat(checks.get(1).side()).isEqualTo(CANDIDATE);
    assertThat(checks.get(1).detail()).contains("1 key", "message m-0");
    assertThat(checks.toString()).doesNotContainIgnoringCase("ann@").doesNotContain("77.25");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SQLITE     | 007 | 7.0
          POSTGRESQL | 7   | CAST(7 AS NUMERIC(5, 2))
          POSTGRESQL | ab  | CAST('AB' AS CHAR(8))
          POSTGRESQL | F81D4FAE7DEC11D0A76500A0C91E6BF6     | CAST('f81d4fae-7dec-11d0-a765-00a0c91e6bf6' AS UUID)
          MARIADB    | f81d4fae-7dec-11d0-a765-00a0c91e6bf6 | UNHEX('f81d4fae7dec11d0a76500a0c91e6bf6')
          MARIADB    | 7   | LPAD(7, 5, '0')
          """)
  void findsAKeyThatIsStoredInAnotherForm(Kind kind, String key, String stored) {
    Shop shop = new Shop(folder, kind);
    shop.query("SELECT " + stored + " AS id FROM debts", "");
    shop.look();
    shop.finishes(CANDIDATE, key);
    shop.owes("any", 1);
    shop.look();
    assertThat(shop.look().status()).isEqualTo(ABORT);
  }

  @ParameterizedTest
  @EnumSource
  void aQueryThatFailsOrWritesIsInconclusiveAndChangesNothing(Kind kind) {
    Shop shop = new Shop(folder, kind);
    shop.owes("a", 0);
    if (kind == Kind.POSTGRESQL) {
      shop.database.execute(
          "CREATE FUNCTION forgive() RETURNS INT AS 'DELETE FROM debts RETURNING 1' LANGUAGE sql");
    } else if (kind == Kind.MARIADB) {
      shop.database.execute(
          "CREATE FUNCTION forgive() RETURNS INT DETERMINISTIC BEGIN DELETE FROM debts; RETURN 1; END");
    }
    for (String query :
        List.of(
            "SELECT account FROM credits",
            "DELETE FROM debts RETURNING account",
            Shop.QUERY + "; DELETE FROM debts",
            "SELECT forgive() AS id")) {
      shop.query(query, "");
      Check check = shop.look();
      assertThat(check.status()).as(query).isEqualTo(INCONCLUSIVE);
      assertThat(check.detail()).contains("could not be checked");
    }
    assertThat(shop.database.column("SELECT account FROM debts")).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource
  void aQueryThatIsTooSlowOrTooLongIsInconclusive(Kind kind) {
    Shop shop = new Shop(folder, kind);
    shop.database.execute(
        IntStream.range(0, 200)
            .mapToObj(i -> "('" + i + "', " + i + ")")
            .collect(Collectors.joining(",", "INSERT INTO debts VALUES ", "")));
    shop.query(
        "SELECT a.account FROM debts a, debts b, debts c, debts d, debts e WHERE a.owed + b.owed + c.owed + d.owed + e.owed < 0",
        ", timeout: 200ms");
    Check slow = shop.look();
    shop.query("SELECT a.account FROM debts a, debts b, debts c", "");
    Check endless = shop.look();

    assertThat(List.of(slow.status(), endless.status())).containsOnly(INCONCLUSIVE);
    assertThat(slow.detail()).contains("not finished after");
    assertThat(endless.detail()).contains("over 1,000,000 rows");
  }
}
