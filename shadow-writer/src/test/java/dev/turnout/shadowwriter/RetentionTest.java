package dev.turnout.shadowwriter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.blocks.BlockEntry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionTest {
  @TempDir Path folder;

  @Test
  void theStoreStopsGrowingOnceEvidenceExpiresAsFastAsItComes() throws IOException {
    List<Instant> nights = new ArrayList<>();
    List<Long> sizes = new ArrayList<>();
    for (int day = 0; day < 12; day++) {
      byte[] lines =
          IntStream.range(10_000 * (10 + day), 10_000 * (11 + day))
              .mapToObj(id -> "{\"message_id\":" + id + ",\"outcome\":\"success\"}\n")
              .collect(Collectors.joining())
              .getBytes(UTF_8);
      // Closing folds the write-ahead log into the file.
      try (ShadowWriterFixture place = new ShadowWriterFixture(folder)) {
        nights.add(Instant.now());
        new OutcomeIntake(place.store)
            .ingest(place.route, Side.LEGACY, new ByteArrayInputStream(lines));
        Instant oldest = nights.get(Math.max(0, day - 2));
        place.store.expire(oldest, oldest);
        assertThat(place.entries(BlockEntry.Kind.OUTCOME)).hasSize(10_000 * Math.min(3, day + 1));
      }
      sizes.add(Files.size(folder.resolve("turnout.db")));
    }
    assertThat(sizes.get(3)).isGreaterThan(2 * sizes.get(0));
    assertThat(sizes.get(11)).isEqualTo(sizes.get(4));
  }
}
