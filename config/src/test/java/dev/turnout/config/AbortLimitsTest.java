package dev.turnout.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbortLimitsTest {
  private static AbortLimits read(String abort) {
    return TestConfigs.route(TestConfigs.with("abort: " + abort)).abort();
  }

  @Test
  void readsPercentilesAndJobTypes() {
    AbortLimits limits =
        read(
            "{duration: {p99.9: 1m, P95: 2s}, ratio: 2, margin: 1%, jobs: {App\\Jobs\\Export: {error_rate: 10%}}}");
    assertThat(limits.duration())
        .containsExactly(
            Map.entry(new BigDecimal("95"), Duration.ofSeconds(2)),
            Map.entry(new BigDecimal("99.9"), Duration.ofMinutes(1)));
    assertThat(limits.jobs().get("App\\Jobs\\Export").errorRate()).isEqualByComparingTo("0.1");
    assertThat(List.of(limits.ratio(), limits.margin())).containsExactly(2.0, 0.01);
  }

  @Test
  void readsTheOutcomesThatMayDiffer() {
    assertThat(read("{outcome_mismatch: 0.5%}").outcomeMismatch()).isEqualByComparingTo("0.005");
    assertThat(read("{}").outcomeMismatch()).isNull();
  }

  @Test
  void readsAnInvariant() {
    Invariant invariant =
        read("{invariants: {paid: {database: 'mysql://db/a', query: SELECT 1, route_key: id, timeout: 5s}}}")
            .invariants()
            .get(0);
    assertThat(invariant)
        .extracting(Invariant::name, Invariant::query, Invariant::routeKey, Invariant::timeout)
        .containsExactly("paid", "SELECT 1", "id", Duration.ofSeconds(5));
    assertThat(invariant.database()).hasToString("mysql://db/a");
  }

  @Test
  void anInvariantTakesTheOneLiveDatabaseOfTheRows() {
    assertThat(besideRows("shadow").database()).hasToString("mysql://db/a");
    assertThatThrownBy(() -> besideRows("candidate"))
        .hasMessageContaining("invariants.paid.database is missing");
  }

  private static Invariant besideRows(String otherSide) {
    String rows =
        "rows: {a: {key: id, legacy: {database: 'mysql://db/a', table: a}, %s: {database: 'mysql://db/b', table: a}}}"
            .formatted(otherSide);
    return TestConfigs.route(
            TestConfigs.with("abort: {invariants: {paid: {query: SELECT 1}}}\n" + rows))
        .abort()
        .invariants()
        .get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{duration: 2s} | needs a percentile",
        "{duration: {p100: 2s}} | is not a percentile",
        "{duration: {p95: 2s, p95.0: 1s}} | a percentile twice",
        "{duration: {p95: 2}} | a number and a unit",
        "{jobs: {a: {}}} | sets no limit",
        "{jobs: {a: {error_rate: 1%, queue_age: 1m}}} | unknown key",
        "{jobs: {a: {eror_rate: 1%}}} | did you mean",
        "{jobs: [a]} | must be a mapping",
        "{outcome_mismatch: 2} | is ambiguous",
        "{invariants: {a: SELECT 1}} | needs a query",
        "{invariants: {a: {query: SELECT 1}}} | database is missing",
        "{invariants: {a: {database: 'sqlite:a'}}} | query is missing",
        "{invariants: {a: {database: 'sqlite:a', qeury: SELECT 1}}} | did you mean",
        "{ratio: 0.9} | is not a ratio",
        "{margin: 0%} | is out of range"
      })
  void namesTheMistake(String abort, String advice) {
    assertThatThrownBy(() -> read(abort)).hasMessageContaining(advice);
  }
}
