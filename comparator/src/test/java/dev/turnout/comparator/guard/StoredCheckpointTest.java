package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.Orders;
import dev.turnout.config.Percent;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a checkpoint that an earlier Turnout wrote after {@link #runStep}. Users' stores hold ones
 * like it, so never write the file again: a new format gets a file of its own beside it.
 */
class StoredCheckpointTest extends GuardHarnessTest {
  private record InFlight(List<String> onCandidate, List<String> onShadow) {}

  @Test
  void format5GivesTheSameJudgementsAsTheEvidenceDid(@TempDir Path otherFolder) throws IOException {
    given(10, "");
    InFlight inFlight = runStep(harness);
    harness.store.expire(harness.now, harness.now);
    harness.store.checkpoints().put("orders", resource("checkpoint-5.bin"), 0);
    harness.restart();

    try (GuardHarness withEvidence = new GuardHarness(otherFolder, 10, "")) {
      runStep(withEvidence);
      Judgement opened = harness.judge();

      assertThat(opened).isEqualTo(withEvidence.judge());
      assertThat(opened.verdict()).isEqualTo(ABORT);
      assertThat(opened.versions()).isEqualTo(Map.of("candidate", "v2", "shadow", "v2"));
      assertThat(mismatches(opened)).startsWith("3 of 318 outcomes differ");

      finish(harness, inFlight);
      finish(withEvidence, inFlight);
      Judgement finished = harness.judge();

      assertThat(finished).isEqualTo(withEvidence.judge());
      assertThat(mismatches(finished)).startsWith("7 of 322 outcomes differ");
    }
  }

  /** Leaves failures, pairs, a replaced version, and messages that have no outcome yet. */
  private static InFlight runStep(GuardHarness on) {
    on.step = new Step(on.now, on.step.share(), Percent.ALL);
    for (String version : List.of("v1", "v2")) {
      on.versions.put(CANDIDATE, version);
      on.versions.put(SHADOW, version);
      for (int round = 0; round < 3; round++) {
        on.mirrored(100, SUCCESS);
        on.mirrored(1, FAILED);
        on.traffic(CANDIDATE, "refund", 20, SUCCESS);
        on.traffic(CANDIDATE, 2, FAILED);
        on.run(LEGACY, "bad-import", FAILED);
        on.run(LEGACY, "bad-import", FAILED);
        on.pass(60);
        on.judge();
      }
    }
    on.mirrored(15, SUCCESS);
    InFlight inFlight = new InFlight(on.traffic(CANDIDATE, 5, null), on.mirrored(4, null));
    on.pass(1);
    on.judge();
    return inFlight;
  }

  private static void finish(GuardHarness on, InFlight inFlight) {
    inFlight.onCandidate().forEach(id -> on.report(CANDIDATE, id, FAILED));
    inFlight.onShadow().forEach(id -> on.report(SHADOW, id, FAILED));
    on.pass(10);
  }

  private static String mismatches(Judgement judgement) {
    return Orders.check(judgement.checks(), "outcome_mismatch").detail();
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream in = requireNonNull(StoredCheckpointTest.class.getResourceAsStream(name))) {
      return in.readAllBytes();
    }
  }
}
