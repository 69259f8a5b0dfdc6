package dev.turnout.comparator.tally.tables;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.Orders;
import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.config.Config;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkLogTest {
  private final long start = Instant.now().minusSeconds(60).toEpochMilli();
  private Config config;
  private Store store;

  @BeforeEach
  void open(@TempDir Path folder) {
    config = Orders.config(folder, "");
    store = Orders.store(config);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void workIsInFlightUntilItsFinalOutcome() {
    route(CANDIDATE, start);
    report("retry", start + 10);
    assertThat(work()).containsExactly(new Work("büro", CANDIDATE, start, Work.IN_FLIGHT, "m-1"));
    report("failed", start + 20);
    assertThat(work()).containsExactly(new Work("büro", CANDIDATE, start, start + 20, "m-1"));
  }

  @Test
  void aMessageThatWasReclaimedUntouchedIsOnlyLegacysWork() {
    route(CANDIDATE, start);
    route(LEGACY, start + 10);
    route(SHADOW, start + 10);
    assertThat(work()).containsExactly(new Work("büro", LEGACY, start + 10, Work.IN_FLIGHT, "m-1"));
  }

  private void route(Side side, long time) {
    BlockWriter block = new BlockWriter();
    Job job = new Job("order.paid", "m-1", 1, "büro", null);
    block.message(
        BlockEntry.Kind.ROUTED, time, new RoutedMessage(job, side, Reason.BUCKET, null, null));
    store.evidence().append("orders", block.drain(), List.of());
  }

  private void report(String outcome, long time) {
    String line =
        "{\"message_id\":\"m-1\",\"outcome\":\"%s\",\"time\":%d}\n".formatted(outcome, time);
    new OutcomeIntake(store)
        .ingest(
            config.routes().get("orders"),
            CANDIDATE,
            new ByteArrayInputStream(line.getBytes(StandardCharsets.UTF_8)));
  }

  private List<Work> work() {
    List<BlockEntry> entries = new ArrayList<>();
    new LedgerTail(store, "orders")
        .forEach(
            Instant.EPOCH,
            0,
            entry -> {
              ByteBuffer copy = BlockEntry.wrap(new byte[entry.length()]);
              entry.copyTo(copy);
              entries.add(new BlockEntry().moveTo(copy, 0));
            });
    List<Work> work = new ArrayList<>();
    try (WorkLog log = new WorkLog()) {
      log.add(new MessageHistory().of(entries));
      log.forEach(work::add);
    }
    return work;
  }
}
