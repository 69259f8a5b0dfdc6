package dev.turnout.comparator.guard;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.forget.KeyErasure;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.messages.Reason;
import dev.turnout.store.tables.EvidenceTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Test;

/** Forgetting a key takes its values away, and leaves every check as it was. */
class ForgottenKeyTest extends GuardHarnessTest {
  private static final String KEY = "ann@example.com";

  private KeyErasure.Found forget() {
    harness.save();
    KeyErasure erasure =
        new KeyErasure(harness.store, harness.route, KEY, ComparisonProgress.UNWATCHED);
    erasure.erase();
    return erasure.found();
  }

  private void mirror(String id, String key, String onLegacy, String onShadow) {
    harness.route(LEGACY, "paid", id, key, Reason.BUCKET);
    harness.route(SHADOW, "paid", id, key, Reason.BUCKET);
    harness.report(LEGACY, id, SUCCESS, 10, email(onLegacy));
    if (onShadow != null) {
      harness.report(SHADOW, id, SUCCESS, 10, email(onShadow));
    }
  }

  private static String email(String sum) {
    return "[{\"type\":\"email\",\"idempotency_key\":\"Elm Street\",\"sum\":" + sum + "}]";
  }

  private void assertSameChecksAfterForgetting(Verdict verdict) {
    expect(verdict);
    List<Check> guarded = harness.judge().checks();
    List<Check> reported = harness.report().checks();

    forget();

    assertThat(stored()).doesNotContain(KEY, "Elm Street");
    assertThat(harness.judge().checks()).isEqualTo(guarded);
    assertThat(harness.report().checks()).isEqualTo(reported);
  }

  @Test
  void valuesThatDifferedStillAbort() {
    given(0, "");
    for (int i = 0; i < 200; i++) {
      mirror(KEY + i, KEY, "1.5", i < 60 ? "150" : "1.50");
    }
    harness.pass(10);

    assertSameChecksAfterForgetting(Verdict.ABORT);
  }

  @Test
  void valuesThatWereEqualByMeaningStillPass() {
    given(0, "");
    for (int i = 0; i < 200; i++) {
      mirror("m" + i, KEY, "1.5", "1.50");
    }
    harness.pass(1);

    assertSameChecksAfterForgetting(Verdict.PASS);
  }

  @Test
  void failuresStillAbort() {
    given(10, "abort: {error_rate: 2%}");
    harness.traffic(LEGACY, 300, SUCCESS);
    harness.traffic(CANDIDATE, 300, SUCCESS);
    for (int i = 0; i < 100; i++) {
      harness.run(CANDIDATE, KEY, FAILED);
    }
    harness.pass(1);

    assertSameChecksAfterForgetting(Verdict.ABORT);
  }

  @Test
  void theCheckpointKeepsItsCountsAndARunningGuardDoesNotBringTheKeyBack() throws IOException {
    given(0, "");
    harness.mirrored(200, SUCCESS);
    harness.pass(6 * 60);
    mirror("m-ann", KEY, "1.5", null);
    Judgement before = harness.judge();
    assertThat(checkpoint()).contains(KEY, "Elm Street");
    harness.store.expire(harness.now.plusSeconds(1), harness.now);

    forget();

    assertThat(checkpoint()).doesNotContain(KEY, "Elm Street", "m-ann");
    assertThat(harness.judge()).isEqualTo(before);
    harness.pass(6 * 60);
    harness.judge();
    assertThat(checkpoint()).contains("forgotten-").doesNotContain(KEY, "Elm Street", "m-ann");
  }

  @Test
  void aLateOutcomeIsNoDifferenceAndTheNextRunErasesIt() {
    given(0, "");
    harness.mirrored(200, SUCCESS);
    mirror("m-ann", KEY, "1.5", null);
    assertThat(forget()).isEqualTo(new KeyErasure.Found(1, 1, 1));
    harness.report(SHADOW, "m-ann", SUCCESS, 10, email("1.5"));
    harness.pass(1);
    assertThat(stored()).contains("Elm Street");

    assertSameChecksAfterForgetting(Verdict.PASS);
  }

  private String checkpoint() throws IOException {
    byte[] stored = harness.store.checkpoints().get("orders").orElseThrow();
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(stored))) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  private String stored() {
    EvidenceTable evidence = harness.store.evidence();
    StringBuilder all = new StringBuilder();
    evidence.after("orders", 0).pages().stream()
        .flatMap(page -> evidence.read(page).stream())
        .forEach(block -> block.forEach(e -> all.append(new String(e.toBytes(), ISO_8859_1))));
    return all.toString();
  }
}
