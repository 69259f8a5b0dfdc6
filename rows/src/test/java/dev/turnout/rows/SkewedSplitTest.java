package dev.turnout.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import dev.turnout.rows.Comparison.Table;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys with many rows. Every tenth key is the candidate's, and n is a row's age within its key. */
class SkewedSplitTest {
  private static final String CANDIDATE = "k % 10 = 0";
  private static final String HALF_NULL = "CASE WHEN hashint4(k * 1000 + n) % 2 = 0 THEN 1 END";

  private final Table table = Comparison.table(Kind.POSTGRESQL, "k int, n int, v int");
  private final Comparison comparison = new Comparison(table.side(), "{}", "key: k, ignore: [n]");

  @ParameterizedTest
  @CsvSource({"NULL, v NULL_RATE", "7, v VALUES", "1000 + k * 1000 + n, v VALUES"})
  void findsWhatGoesWrongOnlyInEachKeysLastRows(String late, String flag) {
    write(1, 200, 200, "CASE WHEN " + CANDIDATE + " AND n > 180 THEN " + late + " ELSE n % 3 END");

    assertThat(flags(200)).containsExactly(flag);
  }

  @Test
  void findsNumbersThatTurnFarLargerLate() {
    write(1, 200, 200, "(k + n) * CASE WHEN " + CANDIDATE + " AND n > 180 THEN 100 ELSE 1 END");

    assertThat(flags(200)).containsExactly("v SCALE");
  }

  @Test
  void oneNormalRowDoesNotHideABusyKeysFarLargerNumbers() {
    write(1, 11_000, 1, "1000 + k % 900");
    write(
        11_001,
        11_011,
        1000,
        "(1000 + n % 900) * CASE WHEN " + CANDIDATE + " AND n > 1 THEN 100 ELSE 1 END");

    assertThat(flags(11_011)).containsExactly("v SCALE");
  }

  @Test
  void findsBusyKeysThatStopWritingHalfway() {
    write(1, 200, 200, "1");
    table.run("DELETE FROM $T WHERE n > 100 AND " + CANDIDATE);

    assertThat(flags(200)).containsExactly("k ROW_COUNT");
  }

  @Test
  void aBusyKeyHidesNothingThoughItComesAfterVeryManyOthers() {
    write(1, 225_000, 1, "CASE WHEN " + CANDIDATE + " THEN NULL ELSE 1 END");
    write(225_001, 225_001, 100_000, "1");

    assertThat(flags(225_001)).containsExactly("v NULL_RATE");
  }

  @ParameterizedTest
  @CsvSource({"20000, 400, k > 20000", "400, 1500, k <= 400"})
  void findsWhatGoesWrongInOnlyTheBusyKeysOrOnlyTheQuietOnes(int quiet, int busy, String wrong) {
    int keys = quiet + busy;
    write(1, quiet, 1, HALF_NULL);
    write(quiet + 1, keys, 20, HALF_NULL);
    assertThat(flags(keys)).isEmpty();

    table.run("UPDATE $T SET v = NULL WHERE " + CANDIDATE + " AND " + wrong);
    assertThat(flags(keys)).containsExactly("v NULL_RATE");
  }

  @ParameterizedTest
  @CsvSource({"CASE WHEN n = 900 THEN NULL ELSE 1 END", "CASE WHEN n > 4700 THEN n ELSE 1 END"})
  void theOddRowsOfOneBusyKeyAreChance(String value) {
    write(1, 999, 1, "1");
    write(1000, 1000, 5000, value);

    assertThat(flags(1000)).isEmpty();
  }

  @Test
  void theResultDependsNeitherOnTheOrderOfRowsNorOnMemory() {
    write(1, 200, 20, "CASE WHEN " + CANDIDATE + " THEN k * 1000 + n ELSE 1 END");
    write(210, 210, 3000, "n / 1500");
    assertThat(flags(210)).containsExactly("v VALUES");
    SplitResult first = comparison.comparer().compareSplit();

    table.run("WITH d AS (DELETE FROM $T RETURNING *) INSERT INTO $T SELECT * FROM d ORDER BY -n");
    assertThat(
            new RowComparer(comparison.config(), comparison, RowProgress.NONE, 50_000)
                .compareSplit())
        .isEqualTo(first);
  }

  private void write(int firstKey, int lastKey, int rowsEach, String value) {
    table.insert(
        "SELECT k, n, %s FROM generate_series(%d, %d) k, generate_series(1, %d) n ORDER BY n, k"
            .formatted(value, firstKey, lastKey, rowsEach));
  }

  private List<String> flags(int keys) {
    for (Side side : List.of(Side.LEGACY, Side.CANDIDATE)) {
      comparison.live.put(
          side,
          IntStream.rangeClosed(1, keys)
              .filter(key -> (key % 10 == 0) == (side == Side.CANDIDATE))
              .mapToObj(String::valueOf)
              .toList());
    }
    return comparison.comparer().compareSplit().flags().stream()
        .map(flag -> flag.column() + " " + flag.kind())
        .toList();
  }
}
