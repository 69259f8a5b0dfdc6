package dev.turnout.rollout.alerts;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockReader;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What recent readings of a side's queue prove about its workers. An empty queue proves nothing,
 * because idle workers look like none on most brokers.
 *
 * @param stalled whether messages have been waiting for a while, and nothing has taken any
 * @param noConsumers whether a broker that counts every consumer counts none
 */
public record ConsumerHealth(boolean stalled, boolean noConsumers) {
  private static final Duration STALLED_AFTER = Duration.ofSeconds(30);
  private static final Duration READING_LASTS = Duration.ofMillis(EvidenceSpan.SLACK_MILLIS);

  /** Judges by the stored readings and outcomes. Fails with {@link StoreException}. */
  public static ConsumerHealth read(RouteConfig route, Side side, Store store, Instant now) {
    Instant from = now.minus(STALLED_AFTER).minus(READING_LASTS);
    ConsumerHealth queue =
        of(route, store.readings().since(route.name(), side, SideReading.Subject.QUEUE, from), now);
    // If a growing queue reports no age, only outcomes show that its workers are busy.
    return queue.stalled() && hasReported(route, side, store.evidence(), now)
        ? new ConsumerHealth(false, queue.noConsumers())
        : queue;
  }

  /** Whether {@link #read} can find the consumer dead, going by the latest reading alone. */
  public static boolean mayBeDead(RouteConfig route, SideReading last, Instant now) {
    boolean young =
        last.age() != null && !last.at().minus(last.age()).plus(stalledAfter(route)).isBefore(now);
    return (waits(last) && !young)
        || (!last.attended() && route.broker().capabilities().countsEveryConsumer());
  }

  private static boolean hasReported(
      RouteConfig route, Side side, EvidenceTable evidence, Instant now) {
    Instant from = now.minus(stalledAfter(route));
    AtomicBoolean found = new AtomicBoolean();
    for (EvidenceTable.Page page : evidence.select(route.name(), from, now, 0).pages()) {
      for (BlockReader block : evidence.read(page)) {
        block.forEach(
            entry -> {
              if (entry.kind() == BlockEntry.Kind.OUTCOME
                  && entry.side() == side
                  && entry.time() >= from.toEpochMilli()) {
                found.set(true);
              }
            });
      }
      if (found.get()) {
        return true;
      }
    }
    return false;
  }

  private static Duration stalledAfter(RouteConfig route) {
    return Collections.min(List.of(STALLED_AFTER, route.abort().maturity()));
  }

  static ConsumerHealth of(RouteConfig route, Iterable<SideReading> readings, Instant now) {
    Instant untouchedSince = now;
    SideReading last = null;
    for (SideReading reading : readings) {
      if (last == null || !waits(last) || depth(reading) < depth(last)) {
        untouchedSince = reading.at();
      }
      last = reading;
    }
    if (last == null || last.count() == null || last.at().plus(READING_LASTS).isBefore(now)) {
      return new ConsumerHealth(false, false);
    }
    // In a growing queue, only the age of the oldest message shows that workers are busy.
    if (last.age() != null) {
      untouchedSince = Collections.max(List.of(untouchedSince, last.at().minus(last.age())));
    }
    return new ConsumerHealth(
        waits(last) && untouchedSince.plus(stalledAfter(route)).isBefore(now),
        !last.attended() && route.broker().capabilities().countsEveryConsumer());
  }

  /** Whether the readings suggest that nothing consumes the queue. */
  public boolean isDead() {
    return stalled || noConsumers;
  }

  private static boolean waits(SideReading reading) {
    return depth(reading) > 0 && !reading.attended();
  }

  private static long depth(SideReading reading) {
    return requireNonNullElse(reading.count(), 0L);
  }
}
