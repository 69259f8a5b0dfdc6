package dev.turnout.rollout.commands;

import dev.turnout.comparator.situation.RouteFacts.Backlog;
import dev.turnout.comparator.situation.RouteFacts.QueueTrouble;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.alerts.ConsumerHealth;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the stored readings say about one side's queue.
 *
 * @param reading the latest; null unless it is recent
 */
record SideQueue(Side side, String name, @Nullable SideReading reading) {
  static final Duration READING_LASTS = Duration.ofSeconds(30);

  static SideQueue read(String route, Side side, String name, Store store, Instant now) {
    return new SideQueue(
        side,
        name,
        store
            .readings()
            .latest(route, side, SideReading.Subject.QUEUE)
            .filter(last -> last.at().plus(READING_LASTS).isAfter(now))
            .orElse(null));
  }

  Status.Queue figures() {
    return reading == null
        ? new Status.Queue(name, null, null)
        : new Status.Queue(
            name, reading.count(), reading.age() == null ? null : reading.age().toSeconds());
  }

  /**
   * @param watchedUntil null while no router stores readings: a depth that stays then proves
   *     nothing
   */
  Optional<QueueTrouble> trouble(RouteConfig file, Store store, @Nullable Instant watchedUntil) {
    if (reading == null) {
      return Optional.empty();
    }
    Instant asOf = watchedUntil == null ? reading.at() : watchedUntil;
    if (ConsumerHealth.mayBeDead(file, reading, asOf)) {
      ConsumerHealth health = ConsumerHealth.read(file, side, store, asOf);
      if (health.isDead()) {
        return of(health.stalled() ? QueueTrouble.Kind.STALLED : QueueTrouble.Kind.UNATTENDED);
      }
    }
    // A worker that hangs stays connected, so only the age of the backlog gives it away.
    boolean waits = reading.count() != null && reading.count() > 0;
    return waits && reading.age() != null && reading.age().compareTo(file.alerts().sourceAge()) > 0
        ? of(QueueTrouble.Kind.BEHIND)
        : Optional.empty();
  }

  private Optional<QueueTrouble> of(QueueTrouble.Kind kind) {
    return Optional.of(new QueueTrouble(side, kind, new Backlog(name, figures().words())));
  }
}
