package dev.turnout.brokers.kafka.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.kafka.AnyCommit;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FinishedOffsetsTest {
  @Test
  void aCommitNeverClaimsUnfinishedWorkAndKeepsAllThatFits() {
    Random random = new Random(7);
    for (int round = 0; round < 300; round++) {
      Set<Long> done =
          LongStream.range(100, 400)
              .filter(n -> random.nextInt(4) > 0)
              .boxed()
              .collect(Collectors.toSet());
      FinishedOffsets finished =
          new FinishedOffsets(done.stream().map(n -> new OffsetRange(n, n + 1)).toList());
      int chars = round % 2 == 0 ? FinishedOffsets.METADATA_CHARS : random.nextInt(200);

      OffsetAndMetadata commit = finished.commitAt(100, chars);

      FinishedOffsets read = FinishedOffsets.of(commit);
      Set<Long> claimed =
          LongStream.range(100, 500)
              .filter(n -> n < commit.offset() || read.contains(n))
              .boxed()
              .collect(Collectors.toSet());
      assertThat(commit.metadata().length()).isLessThanOrEqualTo(chars);
      assertThat(done).containsAll(claimed).doesNotContain(commit.offset());
      if (chars == FinishedOffsets.METADATA_CHARS) {
        assertThat(claimed).isEqualTo(done);
      }
    }
  }

  @Test
  void anyMetadataIsReadSafely() {
    Random random = new Random(11);
    String[] pieces = {"0", "1", "z", "zzzzzzzzz", "+", "+", ",", "1+1,", "0+2,", "-", " "};
    for (int round = 0; round < 5000; round++) {
      String text =
          random
              .ints(round % 9, 0, pieces.length)
              .mapToObj(n -> pieces[n])
              .collect(Collectors.joining());
      AnyCommit.fuzzerTestOneInput(text.getBytes(UTF_8));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "host-1", "turnout:4:1+5", "turnout:5:", "turnout:5:1+5,x", "turnout:5:-1+5"})
  void otherMetadataSkipsNothing(String metadata) {
    assertThat(FinishedOffsets.of(new OffsetAndMetadata(5, metadata)).isEmpty()).isTrue();
  }
}
