package dev.turnout.rows;

import static dev.turnout.rows.Comparison.counts;
import static dev.turnout.rows.Comparison.series;
import static dev.turnout.rows.Comparison.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReadingTest {
  private static final String ALL = "key: k, scope: all";

  @ParameterizedTest
  @EnumSource
  void readsAQueryAsUsersPasteIt(Kind kind) {
    Table table = table(kind, "k int, v varchar(9)").insert("(1, '?'), (2, 'b')");
    String query = query(table, "SELECT k, v FROM $T WHERE v = '?' -- first\\nORDER BY k;\\n");
    Comparison comparison = new Comparison(table.side(), query, "key: k");
    comparison.mirrored.addAll(List.of("1", "2"));
    assertThat(counts(comparison.compare())).containsExactly(1, 0, 1, 0);
  }

  @ParameterizedTest
  @EnumSource
  void comparesNothingInEmptyTables(Kind kind) {
    assertThat(
            Comparison.ofAll(table(kind, "k int"), table(kind, "k int"), "key: k")
                .compare()
                .compared())
        .isZero();
  }

  @ParameterizedTest
  @EnumSource
  void namesAMissingTableOrKeyColumn(Kind kind) {
    Table table = table(kind, "k int");
    assertThatThrownBy(
            Comparison.ofAll(table, new Table(table.database(), "nope"), "key: k")::compare)
        .isInstanceOf(RowsException.class)
        .hasMessageStartingWith("cannot read the shadow rows (nope at ")
        .hasMessageNotContaining(DatabaseServer.PASSWORD);
    assertThatThrownBy(Comparison.ofAll(table, table(kind, "id int"), "key: k")::compare)
        .hasMessageContaining("have no column k")
        .hasMessageEndingWith("They have: id");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void neverWrites(Kind kind) {
    assumeThat(kind == Kind.MARIADB && MariaDbServer.IS_MYSQL)
        .as("MySQL has no sequences")
        .isFalse();
    Table table = table(kind, "k int").run("CREATE SEQUENCE $T_seq");
    String next = kind == Kind.POSTGRESQL ? "nextval('$T_seq')" : "NEXTVAL($T_seq)";
    assertThatThrownBy(
            new Comparison(table.side(), query(table, "SELECT " + next + " AS k"), ALL)::compare)
        .hasMessageFindingMatch("(?i)read.only transaction");
  }

  @Test
  void quotesNoValueInAnError() {
    Table table = table(Kind.POSTGRESQL, "k int, v text").insert("(1, 'ann@example.com')");
    String cast = query(table, "SELECT k, v::int AS v FROM $T");
    assertThatThrownBy(new Comparison(table.side(), cast, ALL)::compare)
        .hasMessageEndingWith("invalid input syntax for type integer: (a value)");
  }

  @Test
  void refusesAValueThatTheServerDroppedForItsSize() {
    Table table = table(Kind.MARIADB, "k int, v text").insert("(1, NULL)");
    String huge = query(table, "SELECT k, REPEAT('x', k * 100000000) AS v FROM $T");
    assertThatThrownBy(new Comparison(table.side(), huge, ALL)::compare)
        .hasMessageContaining("max_allowed_packet");
  }

  @Test
  void neverCreatesASqliteFile(@TempDir Path folder) {
    String missing = "{database: 'sqlite:" + folder.resolve("typo.db") + "', table: t}";
    assertThatThrownBy(new Comparison(missing, "{}", ALL)::compare)
        .isInstanceOf(RowsException.class);
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource
  void failsRatherThanCountAReadThatTimedOut(Kind kind) {
    Table table = table(kind, "k int").insert(series(kind, 2000, "n"));
    String slow = query(table, "SELECT a.k FROM $T a, $T b, $T c WHERE a.k + b.k + c.k < 4");
    assertThatThrownBy(new Comparison(table.side(), slow, ALL + ", timeout: 500ms")::compare)
        .isInstanceOf(RowsException.class)
        .hasMessageContaining("not finished after 0.5s");
  }

  @ParameterizedTest
  @EnumSource
  void stopsTheOtherSideWhenOneFails(Kind kind) {
    Table table = table(kind, "k int").insert(series(kind, 2000, "n"));
    String endless = query(table, "SELECT a.k FROM $T a, $T b, $T c");
    String failing =
        query(
            table(Kind.POSTGRESQL, "k int"),
            "SELECT 1 / (n - 50000) AS k FROM generate_series(1, 50000) n");
    assertThatThrownBy(new Comparison(endless, failing, ALL)::compare)
        .hasMessageEndingWith("division by zero");
  }

  private static String query(Table table, String sql) {
    return "{database: '"
        + table.database().url()
        + "', query: \""
        + sql.replace("$T", table.name())
        + "\"}";
  }
}
