package dev.turnout.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class HarnessTest {
  @Test
  void judgesTheMedianOfTheRuns() {
    assertThat(exitWithRates(200, "--runs", "3")).isZero();
    assertThat(exitWithRates(201, "--runs", "3")).isOne();
  }

  @Test
  void aFigureThatWasNeverMeasuredMissesItsTarget() {
    assertThat(Harness.rehearse(h -> h.atMost("memory", h.measure("none").of("x", "MB"), 300)))
        .isOne();
  }

  @Test
  void anUnknownCaseIsAUsageError() {
    assertThat(exitWithRates(1, "--only", "typo")).isEqualTo(2);
  }

  @Test
  void anAuditFailsOnEachKindOfFault() {
    Audit audit = new Audit(3);
    byte[] altered = Orders.body(1);
    altered[500]++;
    audit.anywhere(altered);
    audit.legacy(Orders.body(0));
    audit.candidate(Orders.body(0));
    assertThatThrownBy(audit::requireExact)
        .hasMessage("Of 3 messages, 2 are missing, 1 altered, 1 on the wrong side and 1 repeated");
  }

  private static int exitWithRates(double target, String... arguments) {
    Iterator<Integer> rates = List.of(900, 100, 200).iterator();
    Harness.Contender loop =
        new Harness.Contender("loop", () -> TrialFigures.rate(rates.next(), Duration.ofSeconds(1)));
    return Harness.rehearse(
        harness -> {
          if (harness.wants("rate")) {
            harness.atLeast(
                "rate", harness.measure("rate", loop).of("loop", TrialFigures.RATE), target);
          }
        },
        arguments);
  }
}
