package dev.turnout.comparator.evidence;

import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
import dev.turnout.store.Store;
import java.time.Instant;
import java.util.Optional;

/** Gives the checks one route's readings of queues, dead letters and outcome files. */
public interface Probes {
  /** Oldest first. */
  Iterable<Reading> since(Side side, Reading.Subject subject, Instant from);

  Optional<Reading> latest(Side side, Reading.Subject subject);

  static Probes of(Store store, String route) {
    return new Probes() {
      @Override
      public Iterable<Reading> since(Side side, Reading.Subject subject, Instant from) {
        return store.readings().since(route, side, subject, from);
      }

      @Override
      public Optional<Reading> latest(Side side, Reading.Subject subject) {
        return store.readings().latest(route, side, subject);
      }
    };
  }
}
