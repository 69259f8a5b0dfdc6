package dev.turnout.comparator.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests that each follow one route. */
abstract class GuardHarnessTest {
  @TempDir Path folder;
  GuardHarness harness;

  void given(int share, String moreYaml) {
    harness = new GuardHarness(folder, share, moreYaml);
  }

  void expect(Verdict verdict) {
    Judgement judgement = harness.judge();
    assertThat(judgement.verdict()).as("%s", judgement).isEqualTo(verdict);
  }

  /** The guard and a report on the step give that verdict, and the first check has that name. */
  Check expect(Verdict verdict, String name) {
    expect(verdict);
    RouteReport report = harness.report();
    assertThat(report.verdict()).as("%s", report.checks()).isEqualTo(verdict);
    Check first = harness.judge().checks().get(0);
    assertThat(first.name()).as("%s", first).isEqualTo(name);
    return first;
  }

  void expectPass() {
    expect(Verdict.PASS);
    assertThat(harness.report().checks())
        .isNotEmpty()
        .allMatch(check -> check.status() == Verdict.PASS);
  }

  @AfterEach
  void closeRig() {
    harness.close();
  }
}
