package dev.turnout.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.CountTable;
import dev.turnout.store.tables.MessageCount;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"SQLITE", "POSTGRESQL"})
class GuardQueriesTest {
  @TempDir Path folder;
  @Parameter TestDatabase.Kind kind;
  private Store store;

  @BeforeEach
  void open() {
    String url = kind == TestDatabase.Kind.SQLITE ? "sqlite:turnout.db" : kind.create().url();
    store = new Store(Database.of(Url.parse(url), folder), Duration.ofMinutes(1));
  }

  @AfterEach
  void close() {
    store.close();
  }

  private void append(String route, long count) {
    BlockWriter writer = new BlockWriter();
    writer.count(BlockEntry.Kind.UNTRACKED, Side.LEGACY, 1000, null, count);
    store.evidence().append(route, writer.drain(), List.of());
  }

  @Test
  void readsOnlyTheRoutesLaterBlocks() {
    long before = System.currentTimeMillis();
    append("orders", 1);
    long first = store.evidence().after("orders", 0).lastId();
    append("other", 2);
    append("orders", 3);
    List<Long> counts = new ArrayList<>();
    for (BlockReader block :
        store.evidence().read(store.evidence().after("orders", first).pages().get(0))) {
      assertThat(block.writtenAt()).isBetween(before, System.currentTimeMillis());
      block.forEach(entry -> counts.add(entry.count()));
    }
    assertThat(counts).containsExactly(3L);
  }

  @Test
  void keepsEachRoutesLatestCheckpoint() {
    store.checkpoints().put("orders", new byte[] {1}, 0);
    store.checkpoints().put("orders", new byte[] {3}, 0);
    store.checkpoints().erase("orders", old -> Optional.of(new byte[] {0, (byte) (old[0] - 1)}));
    store.checkpoints().put("orders", new byte[] {4}, 0);
    assertThat(store.checkpoints().get("orders").orElseThrow()).containsExactly(0, 2);
    assertThat(store.checkpoints().get("other")).isEmpty();
  }

  @Test
  void remembersThatAQueueHadAConsumer() {
    SideReading reading =
        new SideReading(
            Side.LEGACY,
            SideReading.Subject.QUEUE,
            Instant.ofEpochMilli(5),
            1L,
            null,
            null,
            null,
            true);
    store.readings().add("orders", List.of(reading));
    assertThat(store.readings().latest("orders", Side.LEGACY, SideReading.Subject.QUEUE))
        .contains(reading);
  }

  @Test
  void countsAMovedMessageAsRoutedOnce() {
    store
        .evidence()
        .append(
            "orders",
            List.of(),
            List.of(
                new MessageCount(Side.LEGACY, "bucket", false, 90),
                new MessageCount(Side.CANDIDATE, "bucket", false, 10),
                new MessageCount(Side.LEGACY, Reason.RECLAIMED.label(), false, 4),
                new MessageCount(Side.CANDIDATE, Reason.RESENT.label(), false, 2)));
    CountTable.Totals totals = store.counts().of("orders");
    assertThat(List.of(totals.routed(Side.LEGACY), totals.routed(Side.CANDIDATE)))
        .containsExactly(90L, 10L);
    assertThat(totals.reasons()).containsEntry("reclaimed", 4L).containsEntry("resent", 2L);
  }
}
