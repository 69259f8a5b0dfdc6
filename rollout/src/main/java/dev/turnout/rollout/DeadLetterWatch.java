package dev.turnout.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.Stopwatch;
import dev.turnout.comparator.report.Words;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Alerts when dead letters pile up or arrive too fast, once each time a limit is crossed. */
final class DeadLetterWatch implements Duty {
  private static final String EVENT = "dead_letters";

  private record Alarm(Side side, boolean depth) {}

  private final Pilot pilot;
  private final RouteAccess access;
  private final Store store;
  private final Journal journal;
  private final Alerts alerts;
  private final Stopwatch sinceLook = new Stopwatch();
  private final Set<Alarm> raised = new HashSet<>();

  DeadLetterWatch(Pilot pilot, RouteAccess access, Store store, Journal journal, Alerts alerts) {
    this.pilot = pilot;
    this.access = access;
    this.store = store;
    this.journal = journal;
    this.alerts = alerts;
  }

  @Override
  public boolean isDue() {
    RouteConfig route = pilot.verticle().route();
    return (route.alerts().dlqArrivals() != null || route.alerts().dlqDepth() != null)
        && pilot.leads()
        && !sinceLook.isUnder(route.abort().every());
  }

  @Override
  public void run() {
    sinceLook.start();
    RouteConfig route = pilot.verticle().route();
    Integer mostArrivals = route.alerts().dlqArrivals();
    Integer mostDepth = route.alerts().dlqDepth();
    Duration window = route.abort().window();
    for (Side side : access.deadLetterSides()) {
      if (mostArrivals != null) {
        String when = "arrived within " + Words.duration(window);
        compare(route, new Alarm(side, false), arrivals(side, window), mostArrivals, when);
      }
      if (mostDepth != null) {
        compare(route, new Alarm(side, true), access.deadLetterDepth(side), mostDepth, "waiting");
      }
    }
  }

  private long arrivals(Side side, Duration window) {
    long arrivals = 0;
    for (Reading reading :
        store
            .readings()
            .since(
                pilot.name(), side, Reading.Subject.DLQ, store.clock().instant().minus(window))) {
      arrivals += requireNonNullElse(reading.count(), 0L);
    }
    return arrivals;
  }

  private void compare(RouteConfig route, Alarm alarm, long letters, int limit, String how) {
    if (letters <= limit) {
      raised.remove(alarm);
    } else if (raised.add(alarm)) {
      String text =
          "%s %s on the %s side, above the limit of %d"
              .formatted(Words.count(letters, "dead letter"), how, alarm.side().label(), limit);
      journal.add(pilot, EVENT, text);
      alerts.send(route, EVENT, text, List.of());
    }
  }
}
