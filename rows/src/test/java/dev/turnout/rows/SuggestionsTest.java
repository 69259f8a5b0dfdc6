package dev.turnout.rows;

import static dev.turnout.rows.Comparison.series;
import static dev.turnout.rows.Comparison.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuggestionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          id bigint; n; n + 700
          invoice_id bigint; n + 100; n + 101
          ref uuid; gen_random_uuid(); gen_random_uuid()
          secret text; 'tok_' || md5(n::text); 'tok_' || md5((-n)::text)
          seen timestamptz; to_timestamp(n); to_timestamp(n * 2.5)
          created_at timestamptz; to_timestamp(n); to_timestamp(n * 7 + 500000)
          updated bigint; 1800000000 + n; 1800000000 + 3 * n
          """)
  void suggestsIgnoringWhatLooksGenerated(String column, String legacy, String shadow) {
    Table ours = filled(column, legacy);
    Table theirs = filled(column, shadow);
    RowResult result = Comparison.ofAll(ours, theirs, "key: k").compare();
    assertThat(result.suggestions()).singleElement().asString().contains("add it to ignore");
    assertThat(Comparison.ofAll(ours, theirs, "key: k, " + result.acceptance()).compare().matched())
        .isEqualTo(20);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          balance numeric; n * 10.5; n * 17.25 + 3
          balance bigint; 1800000000 + n; 1900000000 + n
          paid bigint; n; n * 100
          status text; 'paid'; 'open'
          iban text; 'GB29NWBK601613319268' || n; 'GB29NWBK701613319268' || n
          due_at timestamptz; to_timestamp(n); to_timestamp(n * 2 + 864000)
          created_at timestamptz; to_timestamp(n); to_timestamp(n + 7200)
          customer_id bigint; n; NULL::int
          """)
  void callsAnythingElseAFault(String column, String legacy, String shadow) {
    RowResult result =
        Comparison.ofAll(filled(column, legacy), filled(column, shadow), "key: k").compare();
    assertThat(result.suggestions())
        .singleElement()
        .asString()
        .contains("looks like a fault")
        .doesNotContain("ignore");
    assertThat(result.acceptance()).isNull();
  }

  @Test
  void anIdThatIsWrongNowAndThenIsNotGenerated() {
    Table shadow = filled("customer_id int", "n + 50 * (n % 5 = 0)::int");
    RowResult result = Comparison.ofAll(filled("customer_id int", "n"), shadow, "key: k").compare();
    assertThat(result.mismatched()).isEqualTo(4);
    assertThat(result.acceptance()).isNull();
  }

  private static Table filled(String column, String value) {
    return table(Kind.POSTGRESQL, "k int, " + column)
        .insert(series(Kind.POSTGRESQL, 20, "n, " + value));
  }
}
