package dev.turnout.bench.verdicts;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One run of each kind of {@code bench/run verdicts}. The two files take turns. */
@DisabledIfSystemProperty(
    named = "turnout.quick",
    matches = "true",
    disabledReason = "It needs no server, but keeps two cores busy for up to a minute")
class VerdictsTest {
  private static Stream<VerdictTrial> trials() {
    List<Kind> kinds = Bench.kinds();
    return IntStream.range(0, kinds.size())
        .mapToObj(
            number -> {
              Kind kind = kinds.get(number);
              List<Setup> setups = List.copyOf(kind.setups);
              return new VerdictTrial(kind, setups.get(number % setups.size()), 0);
            });
  }

  static List<Named<TrialResult>> endings() {
    return trials()
        .parallel()
        .map(trial -> Named.of(trial.toString(), TrialRunner.play(trial)))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("endings")
  void theRolloutEndsAsItShouldAndTheReportAgrees(TrialResult ending) {
    assertThat(ending.isRight()).as("it ended as it should: %s", ending.describe()).isTrue();
    assertThat(ending.agrees()).as("the report agrees: %s", ending.describe()).isTrue();
  }
}
