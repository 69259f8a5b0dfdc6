package dev.turnout.comparator.invariants;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whose fault a violation is. */
class InvariantsTest {
  private Shop shop;

  @BeforeEach
  void open(@TempDir Path folder) {
    shop = new Shop(folder, TestDatabase.Kind.SQLITE);
  }

  private List<Verdict> looks(int count) {
    return Stream.generate(() -> shop.look().status()).limit(count).toList();
  }

  private void candidateBreaks(String key) {
    shop.finishes(CANDIDATE, key);
    shop.owes(key, 5);
  }

  @Test
  void olderViolationsAndLegacysAreCountedAndPass() {
    shop.owes("old", 1);
    shop.look();
    shop.finishes(CANDIDATE, "old");
    shop.finishes(LEGACY, "theirs");
    shop.owes("theirs", 1);
    assertThat(looks(3)).containsOnly(PASS);
    assertThat(shop.look().detail()).contains("returns 2 rows", "Not counted: 2 keys");
  }

  @Test
  void withNoEarlierLookTheCandidatesKeyIsInconclusiveUntilItIsRepaired() {
    candidateBreaks("a");
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
    shop.database.execute("DELETE FROM debts");
    assertThat(looks(1)).containsExactly(PASS);
  }

  @Test
  void aSuspectedKeyThatIsForgottenNeverPasses() {
    shop.look();
    candidateBreaks("a");
    shop.lookAtOnce();
    shop.forgets("a");
    assertThat(shop.lookAtOnce().status()).isEqualTo(INCONCLUSIVE);
    assertThat(looks(2)).containsOnly(Verdict.ABORT);
  }

  @Test
  void aViolationThatShowsAfterItsKeyIsForgottenIsInconclusiveUntilItIsRepaired() {
    shop.owes("old", 1);
    shop.finishes(LEGACY, "old");
    shop.look();
    shop.finishes(CANDIDATE, "a");
    shop.forgets("a");
    shop.finishes(LEGACY, "theirs");
    shop.owes("theirs", 1);
    assertThat(looks(2)).containsOnly(PASS);
    shop.owes("a", 5);
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
    shop.database.execute("DELETE FROM debts WHERE account = 'a'");
    assertThat(looks(1)).containsExactly(PASS);
  }

  @Test
  void aLookFromBeforeTheEvidenceProvesNothing() {
    shop.look();
    shop.now = shop.now.plus(Duration.ofDays(1));
    shop.startsStep();
    candidateBreaks("a");
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
  }

  @Test
  void anEditedQueryDoesNotMakeItsRowsNew() {
    shop.owes("a", 0);
    shop.look();
    shop.finishes(CANDIDATE, "a");
    shop.query("SELECT account FROM debts", "");
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
  }

  @Test
  void looksInQuickSuccessionConfirmNothing() {
    shop.look();
    candidateBreaks("a");
    assertThat(Stream.generate(shop::lookAtOnce).limit(3).map(Check::status))
        .containsOnly(INCONCLUSIVE);
  }

  @Test
  void aViolationThatShowsLongAfterTheWorkIsBlamedOnWhoeverHadTheKeyLast() {
    shop.look();
    shop.finishes(CANDIDATE, "kept");
    shop.finishes(CANDIDATE, "returned");
    shop.look();
    shop.finishes(LEGACY, "returned");
    shop.look();
    shop.owes("returned", 1);
    assertThat(looks(2)).containsOnly(PASS);
    shop.owes("kept", 1);
    assertThat(looks(2)).containsExactly(INCONCLUSIVE, ABORT);
  }

  @Test
  void aKeyThatBothSidesWorkedOnIsInconclusive() {
    shop.look();
    shop.finishes(LEGACY, "a");
    candidateBreaks("a");
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
    assertThat(shop.look().detail()).contains("Both consumers");
  }

  @Test
  void aJobBetweenTwoCommitsNeverAbortsHoweverLongItTakes() {
    shop.look();
    shop.begins(CANDIDATE, "a");
    shop.owes("a", 5);
    assertThat(looks(40)).startsWith(PASS, PASS, PASS).endsWith(INCONCLUSIVE).doesNotContain(ABORT);
    shop.database.execute("DELETE FROM debts");
    shop.finishesAll();
    assertThat(looks(1)).containsExactly(PASS);
  }

  @Test
  void aMessageRoutedDuringTheQueryIsInFlight() {
    shop.look();
    candidateBreaks("a");
    shop.late.add(new Work("a", CANDIDATE, shop.now.toEpochMilli(), Work.IN_FLIGHT, null));
    assertThat(looks(2)).containsOnly(PASS);
  }

  @Test
  void aBrokenKeyThatNeverRestsAbortsThoughItsValuesKeepChanging() {
    shop.look();
    shop.owes("a", 1);
    assertThat(busyLooks(32, "owed + 1"))
        .startsWith(PASS, PASS, INCONCLUSIVE)
        .containsSequence(INCONCLUSIVE, ABORT, ABORT);
  }

  @Test
  void aSoundKeyThatNeverRestsPasses() {
    shop.owes("a", 0);
    shop.look();
    assertThat(busyLooks(45, "1 - owed")).containsOnly(PASS);
  }

  private List<Verdict> busyLooks(int count, String nextOwed) {
    List<Verdict> verdicts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      shop.finishesAll();
      shop.begins(CANDIDATE, "a");
      shop.database.execute("UPDATE debts SET owed = " + nextOwed);
      verdicts.add(shop.look().status());
    }
    return verdicts;
  }

  @Test
  void aRowAddedToAnOlderViolationAborts() {
    shop.owes("a", 1);
    shop.look();
    candidateBreaks("a");
    assertThat(looks(2)).containsExactly(INCONCLUSIVE, ABORT);
  }

  @Test
  void anOlderViolationThatTheCandidateChangesIsNoPass() {
    shop.owes("a", 1);
    shop.look();
    shop.finishes(CANDIDATE, "a");
    shop.database.execute("UPDATE debts SET owed = 100");
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
    assertThat(shop.look().detail()).contains("changed while the candidate worked");
  }

  @Test
  void anOlderViolationThatAJobHidesForAMomentIsNotNew() {
    shop.owes("a", 1);
    shop.look();
    shop.begins(CANDIDATE, "a");
    shop.database.execute("DELETE FROM debts");
    shop.look();
    shop.owes("a", 1);
    shop.finishesAll();
    assertThat(looks(3)).containsOnly(PASS);
  }

  @Test
  void anAbortStaysWithItsPeriodAndLeavesTheNextAlone() {
    Instant start = shop.from;
    shop.look();
    candidateBreaks("a");
    assertThat(looks(2)).endsWith(ABORT);
    shop.startsStep();
    shop.finishes(CANDIDATE, "a");
    assertThat(looks(3)).containsOnly(PASS);

    shop.database.execute("DROP TABLE debts");
    shop.from = start;
    assertThat(looks(1)).containsExactly(ABORT);
    shop.periodEnd = start.plusSeconds(1).toEpochMilli();
    assertThat(looks(1)).containsExactly(INCONCLUSIVE);
  }

  @Test
  void whatTheStepBeforeBrokeAbortsOnlyThatStep() {
    Instant start = shop.from;
    shop.look();
    candidateBreaks("a");
    shop.now = shop.now.plusSeconds(1);
    shop.startsStep();
    assertThat(looks(3)).containsOnly(PASS);
    shop.from = start;
    assertThat(looks(1)).containsExactly(ABORT);
  }

  @Test
  void aReportOnAnotherPeriodHidesNothingFromTheGuard() {
    shop.look();
    candidateBreaks("a");
    shop.periodEnd = shop.from.plusSeconds(1).toEpochMilli();
    assertThat(looks(2)).containsOnly(PASS);
    shop.periodEnd = Long.MAX_VALUE;
    assertThat(looks(1)).containsExactly(ABORT);
  }

  @Test
  void aColumnThatHoldsOtherKeysIsNoPass() {
    shop.query("SELECT owed, account FROM debts", "");
    shop.look();
    candidateBreaks("a");
    assertThat(looks(2)).containsOnly(INCONCLUSIVE);
    assertThat(shop.look().detail()).contains("column owed; set route_key");
  }

  @Test
  void aKeyThatNoMessageHadPassesOnceTheColumnIsKnownToFit() {
    shop.finishes(LEGACY, "old");
    shop.owes("old", 1);
    shop.look();
    shop.finishes(CANDIDATE, "a");
    shop.owes("dormant", 1);
    assertThat(looks(2)).containsOnly(PASS);
  }

  @Test
  void aRowWithoutAKeyIsNoPass() {
    shop.look();
    shop.finishes(CANDIDATE, "a");
    shop.owes(null, 1);
    assertThat(looks(1)).containsExactly(INCONCLUSIVE);
  }

  @Test
  void aLedgerThatIsBehindPutsTheDecisionOff() {
    shop.look();
    candidateBreaks("a");
    shop.ledgerBehind = true;
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
    shop.ledgerBehind = false;
    assertThat(looks(2)).containsExactly(INCONCLUSIVE, ABORT);
  }

  @Test
  void aSampledLedgerNeitherClearsNorConvicts() {
    shop.look();
    shop.sampled = true;
    shop.finishes(CANDIDATE, "a");
    shop.finishes(LEGACY, "b");
    shop.owes("b", 1);
    assertThat(looks(1)).containsExactly(INCONCLUSIVE);
    shop.owes("a", 1);
    assertThat(looks(3)).containsOnly(INCONCLUSIVE);
  }

  @Test
  void moreNewViolationsThanAreFollowedStillAbort() {
    shop.look();
    for (int key = 1; key <= 12_000; key++) {
      shop.finishes(CANDIDATE, "" + key);
    }
    shop.database.execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) INSERT INTO debts SELECT i, 1 FROM n");
    shop.look();
    assertThat(shop.look())
        .extracting(Check::status, Check::observed)
        .containsExactly(ABORT, 5000.0);
  }
}
