package dev.turnout.shadowwriter;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.tables.CopyTable;
import dev.turnout.store.tables.StoredMessage;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Sends stored copies to a route's shadow queue again, and never to any other queue. */
public final class ShadowReplay {
  /**
   * The result of a replay.
   *
   * @param unfit copies that the queue will never take
   * @param stopped why it ended early; otherwise null
   */
  public record Summary(long sent, long unfit, @Nullable String stopped) {}

  private static final Duration STALLED = Duration.ofSeconds(60);

  private final Store store;
  private final RouteConfig route;
  private final Broker broker;
  private final QueueRef shadow;
  private long sent;
  private long unfit;

  public ShadowReplay(Store store, RouteConfig route, Broker broker) {
    QueueRef queue = route.topology().shadow();
    if (queue == null) {
      throw new ConfigException(
          "Route " + route.name() + " has no shadow queue to replay into; write `shadow: QUEUE`.");
    }
    this.store = store;
    this.route = route;
    this.broker = broker;
    this.shadow = queue;
  }

  /** Sends oldest first, within the queue's depth limit. {@code progress} gets the number sent. */
  public Summary run(CopyTable.Filter filter, long limit, long perSecond, LongConsumer progress) {
    ReplayPacer pacer = new ReplayPacer(perSecond);
    long after = 0;
    try (Sink sink = broker.sink(shadow)) {
      while (sent < limit) {
        List<StoredMessage> page = store.copies().after(filter, after);
        if (page.isEmpty()) {
          break;
        }
        long room = awaitRoom();
        if (room <= 0) {
          return new Summary(
              sent, unfit, "the shadow queue stayed at its depth limit; is its consumer running?");
        }
        int size = pacer.await(sent, Math.min(page.size(), Math.min(limit - sent, room)));
        String refusal = send(sink, page.subList(0, size));
        if (refusal != null) {
          return new Summary(sent, unfit, refusal);
        }
        after = page.get(size - 1).id();
        progress.accept(sent);
      }
    } catch (BrokerException e) {
      return new Summary(sent, unfit, e.getMessage());
    }
    return new Summary(sent, unfit, null);
  }

  private long awaitRoom() {
    long deadline = System.nanoTime() + STALLED.toNanos();
    while (true) {
      long room =
          route.shadowMaxDepth() - Objects.requireNonNullElse(broker.probe(shadow).ready(), 0L);
      if (room > 0 || System.nanoTime() - deadline > 0) {
        return room;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(250));
    }
  }

  /** Returns why the replay must stop, if it must. */
  private @Nullable String send(Sink sink, List<StoredMessage> copies) {
    long now = store.clock().millis();
    List<SendResult> results =
        sink.send(
                copies.stream().map(copy -> broker.restore(copy.body(), copy.metadata())).toList())
            .join();
    BlockWriter ledger = new BlockWriter();
    String refusal = null;
    for (int i = 0; i < copies.size(); i++) {
      SendResult result = results.get(i);
      if (result instanceof SendResult.Confirmed confirmed) {
        sent++;
        ledger.message(
            BlockEntry.Kind.REPLAYED, now, entry(copies.get(i), confirmed.destinationId()));
      } else if (result instanceof SendResult.Unknown unknown) {
        // The copy may have arrived. Record it, or its outcome would count for the first run.
        ledger.message(BlockEntry.Kind.REPLAYED, now, entry(copies.get(i), null));
        refusal = unknown.reason();
      } else if (result instanceof SendResult.Refused refused) {
        refusal = refused.reason();
      } else {
        unfit++;
      }
    }
    store.evidence().append(route.name(), ledger.drain(), List.of());
    return refusal;
  }

  private RoutedMessage entry(StoredMessage copy, @Nullable String destinationId) {
    Job job = new Job(copy.jobType(), copy.messageId(), null, copy.key(), null);
    return route.stored(new RoutedMessage(job, Side.SHADOW, Reason.BUCKET, destinationId, null));
  }
}
