package dev.turnout.comparator.evidence;

import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.time.Instant;
import java.util.Optional;

/** Gives the checks one route's readings of queues, dead letters and outcome files. */
public interface RouteReadings {
  /** Oldest first. */
  Iterable<SideReading> since(Side side, SideReading.Subject subject, Instant from);

  Optional<SideReading> latest(Side side, SideReading.Subject subject);

  static RouteReadings of(Store store, String route) {
    return new RouteReadings() {
      @Override
      public Iterable<SideReading> since(Side side, SideReading.Subject subject, Instant from) {
        return store.readings().since(route, side, subject, from);
      }

      @Override
      public Optional<SideReading> latest(Side side, SideReading.Subject subject) {
        return store.readings().latest(route, side, subject);
      }
    };
  }
}
