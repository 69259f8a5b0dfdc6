package dev.turnout.brokers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.kafka.client.FinishedOffsets;
import dev.turnout.brokers.kafka.client.OffsetRange;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** What must hold for any metadata of a commit. Jazzer can drive it, as its target class. */
public final class AnyCommit {
  private static final long OFFSET = 5;

  private AnyCommit() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String metadata = "turnout:" + OFFSET + ":" + new String(bytes, UTF_8);
    FinishedOffsets finished = FinishedOffsets.of(new OffsetAndMetadata(OFFSET, metadata));
    assertThat(finished.contains(OFFSET - 1)).isFalse();

    OffsetAndMetadata again = finished.commitAt(OFFSET, FinishedOffsets.METADATA_CHARS);
    OffsetRange passed = new OffsetRange(OFFSET, again.offset());
    assertThat(finished.countWithin(passed)).isEqualTo(passed.length());
    assertThat(FinishedOffsets.of(again).from(OFFSET)).isSubsetOf(finished.from(OFFSET));
  }
}
