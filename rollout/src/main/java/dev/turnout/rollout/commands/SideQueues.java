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

/** What the stored readings say about the queues of a route's sides. */
record SideQueues(String route, Store store, Instant now) {
  static final Duration READING_LASTS = Duration.ofSeconds(30);

  Status.Queue measure(Side side, String name) {
    Optional<SideReading> reading = latest(side);
    return new Status.Queue(
        name,
        reading.map(SideReading::count).orElse(null),
        reading.map(SideReading::age).map(Duration::toSeconds).orElse(null));
  }

  private Optional<SideReading> latest(Side side) {
    return store
        .readings()
        .latest(route, side, SideReading.Subject.QUEUE)
        .filter(last -> last.at().plus(READING_LASTS).isAfter(now));
  }

  /**
   * @param watched whether a router stores readings. If none does, a depth that stays proves
   *     nothing
   */
  Optional<QueueTrouble> trouble(RouteConfig file, Side side, Status.Queue queue, boolean watched) {
    boolean waits = queue.ready() != null && queue.ready() > 0;
    if (!waits && !file.broker().capabilities().countsEveryConsumer()) {
      return Optional.empty();
    }
    Instant asOf = watched ? now : latest(side).map(SideReading::at).orElse(now);
    ConsumerHealth health = ConsumerHealth.read(file, side, store, asOf);
    Backlog backlog = new Backlog(queue.name(), queue.words());
    if (health.isDead()) {
      return Optional.of(
          new QueueTrouble(
              side,
              health.stalled() ? QueueTrouble.Kind.STALLED : QueueTrouble.Kind.UNATTENDED,
              backlog));
    }
    // A worker that hangs stays connected, so only the age of the backlog gives it away.
    return queue.ageSeconds() != null && queue.ageSeconds() > file.alerts().sourceAge().toSeconds()
        ? Optional.of(new QueueTrouble(side, QueueTrouble.Kind.BEHIND, backlog))
        : Optional.empty();
  }
}
