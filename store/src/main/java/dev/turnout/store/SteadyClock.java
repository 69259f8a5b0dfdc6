package dev.turnout.store;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A clock that follows the database's, but does not run backwards. When the database's clock is set
 * back, this one runs a tenth slower until they agree again. Thread-safe; its lock covers no I/O.
 */
final class SteadyClock implements InstantSource {
  /** A larger lead over the database's clock is dropped, as it would take weeks to wait out. */
  static final Duration LONGEST_LEAD = Duration.ofDays(1);

  /** How often the mark is updated, and so how far a stored time can be ahead of it. */
  static final Duration MARK_EVERY = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(SteadyClock.class);
  private static final Duration NOTABLE_LEAD = Duration.ofSeconds(30);

  /** The database's time and this clock's when {@code System.nanoTime()} was {@code nanos}. */
  private record Anchor(Instant database, Instant steady, long nanos) {
    Instant at(long now) {
      long elapsed = now - nanos;
      return later(database.plusNanos(elapsed), steady.plusNanos(elapsed - elapsed / 10));
    }

    boolean leadsNotably() {
      return steady.isAfter(database.plus(NOTABLE_LEAD));
    }
  }

  private final InstantSource machine;
  private final LongSupplier nanoTime;
  private @Nullable Anchor anchor;

  /** The machine's clock serves only until the first {@link #follow}. */
  SteadyClock(InstantSource machine, LongSupplier nanoTime) {
    this.machine = machine;
    this.nanoTime = nanoTime;
  }

  @Override
  public synchronized Instant instant() {
    Instant now = anchor == null ? machine.instant() : anchor.at(nanoTime.getAsLong());
    return now.truncatedTo(ChronoUnit.MILLIS);
  }

  /** Takes a fresh reading of the database's clock, and the latest time that the store has seen. */
  void follow(Instant database, Instant mark) {
    Anchor before;
    Anchor after;
    synchronized (this) {
      long nanos = nanoTime.getAsLong();
      before = anchor;
      Instant reached =
          before != null
              ? later(plausible(before.at(nanos), database), plausible(mark, database))
              : mark.isAfter(database) ? plausible(mark.plus(MARK_EVERY), database) : database;
      after = new Anchor(database, reached, nanos);
      anchor = after;
    }
    if (before != null && after.leadsNotably() && !before.leadsNotably()) {
      LOG.warn(
          "The store's clock was set back by {} s. Turnout's time runs a tenth slower until they agree.",
          Duration.between(database, after.steady()).toSeconds());
    }
  }

  private static Instant plausible(Instant time, Instant database) {
    return time.isAfter(database.plus(LONGEST_LEAD)) ? database : later(time, database);
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
