package dev.turnout.bench.verdicts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.store.tables.SideReading;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes evidence as a router does: the ledger at once, and outcomes when they arrive. */
final class EvidenceFeed {
  private static final byte[] NONE = {};

  private record Line(Side side, ReportedOutcome outcome) {}

  private final Store store;
  private final Kind kind;
  private final BlockWriter ledger = new BlockWriter();
  private final BlockWriter arrived = new BlockWriter();
  private final TimedQueue<Line> lines = new TimedQueue<>();
  private final Map<Side, SimulatedQueues> queues = new EnumMap<>(Side.class);
  private long attempts;

  EvidenceFeed(Store store, VerdictTrial trial) {
    this.store = store;
    kind = trial.kind();
    for (Side side : Side.values()) {
      queues.put(
          side,
          new SimulatedQueues(
              side, side != Side.LEGACY || trial.setup().countsLegacysDeadLetters()));
    }
  }

  void add(Work work, Reason reason) {
    ledger.message(BlockEntry.Kind.ROUTED, work.order.routedAt(), entry(work, reason));
    requireNonNull(queues.get(work.side)).add(work);
    long ended = work.startedAt() + (long) work.duration;
    int attempt = 1;
    for (Work.Retry retry : work.retries) {
      report(work, attempt++, ended, AttemptResult.RETRY, retry.effects());
      ended += retry.pause() + (long) work.duration;
    }
    if (work.result != null) {
      report(work, attempt, ended, work.result, work.effects);
    }
  }

  /** Stores what has arrived by now, which must be the time on the store's clock. */
  void flush(long now) {
    lines.takeDue(now).forEach(line -> arrived.outcome(line.side(), line.outcome()));
    List<SideReading> readings = new ArrayList<>();
    for (SimulatedQueues side : queues.values()) {
      for (Work dead : side.read(now, readings)) {
        if (kind.namesDeadLetters) {
          arrived.message(BlockEntry.Kind.DEAD, now, entry(dead, Reason.BUCKET));
        }
      }
    }
    List<Block> blocks = new ArrayList<>(ledger.drain());
    blocks.addAll(arrived.drain());
    store.evidence().append(RouteFile.ROUTE, blocks, List.of());
    store.readings().add(RouteFile.ROUTE, readings);
  }

  private static RoutedMessage entry(Work work, Reason reason) {
    return new RoutedMessage(work.order.job(), work.side, reason, null, null);
  }

  private void report(
      Work work, int attempt, long ended, AttemptResult result, List<SimulatedEffect> effects) {
    boolean last = result != AttemptResult.RETRY;
    ReportedOutcome outcome =
        new ReportedOutcome(
            result,
            ended,
            true,
            // Any odd factor keeps the numbers distinct, and this one spreads them like a hash.
            ++attempts * 0x9E3779B97F4A7C15L,
            work.order.id(),
            work.order.type().label,
            attempt,
            null,
            null,
            last ? work.error : "Busy",
            new float[] {(float) work.duration},
            last && kind.rows == Kind.Rows.REPORTED ? rows(work) : NONE,
            json(effects),
            work.version,
            new byte[0]);
    lines.add(ended + work.feedDelay, new Line(work.side, outcome));
  }

  private static byte[] rows(Work work) {
    StringJoiner json = new StringJoiner(",", "{\"invoices\":[", "]}").setEmptyValue("");
    for (long cents : work.rows) {
      json.add("{\"customer\":\"" + work.order.key() + "\",\"cents\":" + cents + "}");
    }
    return json.toString().getBytes(UTF_8);
  }

  private static byte[] json(List<SimulatedEffect> effects) {
    StringJoiner json = new StringJoiner(",", "[", "]").setEmptyValue("");
    effects.forEach(effect -> json.add(effect.json()));
    return json.toString().getBytes(UTF_8);
  }
}
