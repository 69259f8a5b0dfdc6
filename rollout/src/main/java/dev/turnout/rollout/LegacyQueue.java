package dev.turnout.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.BlockReader;
import dev.turnout.store.Entry;
import dev.turnout.store.Evidence;
import dev.turnout.store.Reading;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What recent readings of legacy's queue prove about its workers. An empty queue proves nothing,
 * because idle workers look like none on most brokers.
 *
 * @param stalled whether messages have been waiting for a while, and nothing has taken any
 * @param deserted whether a broker that counts every consumer counts none
 */
record LegacyQueue(boolean stalled, boolean deserted) {
  static final String STALLED = "messages wait in legacy's queue with no sign of a consumer";

  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration READING_LASTS = Duration.ofMillis(Span.SLACK_MILLIS);

  /** Judges by the stored readings and outcomes. Fails with {@link StoreException}. */
  static LegacyQueue read(RouteConfig route, Store store, Instant now) {
    Instant from = now.minus(PATIENCE).minus(READING_LASTS);
    LegacyQueue queue =
        of(
            route,
            store.readings().since(route.name(), Side.LEGACY, Reading.Subject.QUEUE, from),
            now);
    // If a growing queue reports no age, only outcomes show that its workers are busy.
    return queue.stalled() && hasReported(route, store.evidence(), now)
        ? new LegacyQueue(false, queue.deserted())
        : queue;
  }

  /** Whether legacy has no consumer, so that an abort must not roll back. False if unknown. */
  static boolean isDead(RouteConfig route, Store store, Judgement judgement) {
    try {
      return !judgement.legacyAlive() && read(route, store, judgement.at()).isDead();
    } catch (StoreException unknown) {
      return false;
    }
  }

  private static boolean hasReported(RouteConfig route, Evidence evidence, Instant now) {
    Instant from = now.minus(patience(route));
    AtomicBoolean found = new AtomicBoolean();
    for (Evidence.Page page : evidence.select(route.name(), from, now, 0).pages()) {
      for (BlockReader block : evidence.read(page)) {
        block.forEach(
            entry -> {
              if (entry.kind() == Entry.Kind.OUTCOME
                  && entry.side() == Side.LEGACY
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

  private static Duration patience(RouteConfig route) {
    return Collections.min(List.of(PATIENCE, route.abort().maturity()));
  }

  static LegacyQueue of(RouteConfig route, Iterable<Reading> readings, Instant now) {
    Instant untouchedSince = now;
    Reading last = null;
    for (Reading reading : readings) {
      if (last == null || !waits(last) || depth(reading) < depth(last)) {
        untouchedSince = reading.at();
      }
      last = reading;
    }
    if (last == null || last.count() == null || last.at().plus(READING_LASTS).isBefore(now)) {
      return new LegacyQueue(false, false);
    }
    // In a growing queue, only the age of the oldest message shows that workers are busy.
    if (last.age() != null) {
      untouchedSince = Collections.max(List.of(untouchedSince, last.at().minus(last.age())));
    }
    return new LegacyQueue(
        waits(last) && untouchedSince.plus(patience(route)).isBefore(now),
        !last.attended() && route.broker().countsEveryConsumer());
  }

  /** Whether the readings suggest that nothing would consume the messages after a rollback. */
  boolean isDead() {
    return stalled || deserted;
  }

  private static boolean waits(Reading reading) {
    return depth(reading) > 0 && !reading.attended();
  }

  private static long depth(Reading reading) {
    return requireNonNullElse(reading.count(), 0L);
  }
}
