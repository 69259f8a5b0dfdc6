package dev.turnout.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.Span;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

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

  /** Fails as the store does. */
  static LegacyQueue read(RouteConfig route, Store store, Instant now) {
    Instant from = now.minus(PATIENCE).minus(READING_LASTS);
    return of(
        route, store.readings().since(route.name(), Side.LEGACY, Reading.Subject.QUEUE, from), now);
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
    // Busy workers behind a growing queue show only by the age of its oldest message.
    if (last.age() != null) {
      untouchedSince = Collections.max(List.of(untouchedSince, last.at().minus(last.age())));
    }
    Duration patience = Collections.min(List.of(PATIENCE, route.abort().maturity()));
    return new LegacyQueue(
        waits(last) && untouchedSince.plus(patience).isBefore(now),
        !last.attended() && route.broker().countsEveryConsumer());
  }

  /** Whether a rollback would leave the messages with nobody, unless outcomes say otherwise. */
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
