package dev.turnout.store.blocks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** Whatever is packed into blocks reads back. Jazzer can drive it too, as its target class. */
public final class AnyEntries {
  private AnyEntries() {}

  /** Each comma ends a text, from which a ledger entry and an outcome are made. */
  public static void fuzzerTestOneInput(byte[] input) {
    List<String> texts = List.of(new String(input, UTF_8).split(",", -1));
    BlockWriter writer = new BlockWriter();
    List<ReportedOutcome> written = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      ReportedOutcome outcome = outcome(texts.get(i), texts.get(i / 2));
      Job job = new Job(outcome.jobType(), outcome.messageId(), null, outcome.key(), null);
      writer.message(
          BlockEntry.Kind.ROUTED,
          outcome.time(),
          new RoutedMessage(job, Side.SHADOW, Reason.BUCKET, outcome.traceId(), null));
      writer.outcome(Side.SHADOW, outcome);
      written.add(outcome);
      written.add(outcome);
    }
    Iterator<ReportedOutcome> expected = written.iterator();
    for (Block block : writer.drain()) {
      BlockReader reader = new BlockReader(block.data(), 0);
      List<String> names = reader.names();
      reader.forEach(
          entry -> {
            assertThat(entry.time()).isBetween(block.firstAt(), block.lastAt());
            check(entry, names, expected.next());
          });
    }
    assertThat(expected).isExhausted();
  }

  private static ReportedOutcome outcome(String text, String other) {
    int hash = text.hashCode();
    float[] measures = new float[Measure.ALL.size()];
    for (int i = 0; i < measures.length; i++) {
      measures[i] = (hash >> i & 1) == 0 ? Float.NaN : hash + i;
    }
    return new ReportedOutcome(
        AttemptResult.values()[Math.floorMod(hash, 3)],
        Integer.toUnsignedLong(hash),
        hash % 2 == 0,
        -hash,
        text,
        other,
        hash,
        other,
        text,
        text,
        measures,
        text.getBytes(UTF_8),
        other.getBytes(UTF_8),
        hash % 5 == 0 ? null : other,
        hash % 3 == 0 ? new byte[0] : (other + text).getBytes(UTF_8));
  }

  private static void check(BlockEntry entry, List<String> names, ReportedOutcome outcome) {
    assertThat(entry.time()).isEqualTo(outcome.time());
    checkText(entry.text(BlockEntry.Text.ID), outcome.messageId());
    checkText(entry.text(BlockEntry.Text.KEY), outcome.key());
    checkText(entry.text(BlockEntry.Text.OTHER_ID), outcome.traceId());
    checkText(names.get(entry.jobType()), outcome.jobType());
    if (entry.kind() == BlockEntry.Kind.OUTCOME) {
      float[] measures = new float[Measure.ALL.size()];
      entry.measures(measures);
      checkText(names.get(entry.label()), outcome.errorType());
      checkText(names.get(entry.version()), Objects.requireNonNullElse(outcome.version(), ""));
      assertThat(List.of(entry.result(), entry.timed(), entry.fingerprint(), entry.attempt()))
          .containsExactly(
              outcome.result(), outcome.timed(), outcome.fingerprint(), outcome.attempt());
      assertThat(measures).isEqualTo(outcome.measures());
      assertThat(entry.rows()).isEqualTo(outcome.rows());
      assertThat(entry.effects()).isEqualTo(outcome.effects());
      assertThat(entry.changes()).isEqualTo(outcome.changes());
    }
  }

  private static void checkText(String read, String written) {
    if (written.length() <= 500) {
      assertThat(read == null ? "" : read).isEqualTo(written);
    } else {
      assertThat(read).startsWith(written.substring(0, 470)).hasSizeLessThanOrEqualTo(500);
    }
  }
}
