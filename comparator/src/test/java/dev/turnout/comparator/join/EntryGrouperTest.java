package dev.turnout.comparator.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.store.blocks.BlockEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EntryGrouperTest {
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  private static BlockEntry entry(int number, int length) {
    ByteBuffer bytes = BlockEntry.wrap(new byte[length]).putInt(0, length).putLong(8, number);
    return new BlockEntry().moveTo(bytes, 0);
  }

  @Test
  void keepsEveryGroupWholeAndInOrderThroughTheDisk() {
    int groups = 20_000;
    List<List<Long>> seen = new ArrayList<>();
    try (EntryGrouper all = new EntryGrouper(64 << 20)) {
      for (int number = 0; number < 3 * groups; number++) {
        all.add(number % groups * SPREAD, entry(number, number == 7 ? 3 << 20 : 999));
      }
      all.drain(
          (hash, entries) -> seen.add(entries.stream().map(BlockEntry::time).toList()), part -> {});
    }
    seen.sort(Comparator.comparing(group -> group.get(0)));
    assertThat(seen)
        .isEqualTo(
            LongStream.range(0, groups)
                .mapToObj(n -> List.of(n, n + groups, n + 2L * groups))
                .toList());
  }

  @Test
  void refusesAFloodUnderOneId() {
    try (EntryGrouper all = new EntryGrouper(0)) {
      BlockEntry entry = entry(0, 40);
      assertThatThrownBy(() -> IntStream.range(0, 600_000).forEach(n -> all.add(1, entry)))
          .hasMessageContaining("under one message id");
    }
  }
}
