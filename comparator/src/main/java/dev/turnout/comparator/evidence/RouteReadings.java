package dev.turnout.comparator.evidence;

import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.time.Instant;
import java.util.Optional;

/** Gives the checks one route's readings of queues, dead letters and outcome files. */
public record RouteReadings(Store store, String route) {
  /** Oldest first. */
  public Iterable<SideReading> since(Side side, SideReading.Subject subject, Instant from) {
    return store.readings().since(route, side, subject, from);
  }

  public Optional<SideReading> latest(Side side, SideReading.Subject subject) {
    return store.readings().latest(route, side, subject);
  }
}
