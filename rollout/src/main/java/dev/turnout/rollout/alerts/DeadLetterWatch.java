package dev.turnout.rollout.alerts;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.control.HistoryWriter;
import dev.turnout.rollout.control.RouteController;
import dev.turnout.rollout.control.RouteTask;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Alerts when dead letters pile up or arrive too fast, once each time a limit is crossed. */
public final class DeadLetterWatch implements RouteTask {
  private static final String EVENT = "dead_letters";

  private record Alarm(Side side, boolean depth) {}

  private final RouteController controller;
  private final RouteAccess access;
  private final Store store;
  private final HistoryWriter history;
  private final AlertSender alerts;
  private final Stopwatch sinceCheck = new Stopwatch();
  private final Set<Alarm> raised = new HashSet<>();

  public DeadLetterWatch(
      RouteController controller,
      RouteAccess access,
      Store store,
      HistoryWriter history,
      AlertSender alerts) {
    this.controller = controller;
    this.access = access;
    this.store = store;
    this.history = history;
    this.alerts = alerts;
  }

  @Override
  public boolean isDue() {
    RouteConfig route = controller.verticle().route();
    return (route.alerts().dlqArrivals() != null || route.alerts().dlqDepth() != null)
        && controller.holdsLease()
        && !sinceCheck.isUnder(route.abort().every());
  }

  @Override
  public void run() {
    sinceCheck.start();
    RouteConfig route = controller.verticle().route();
    Integer mostArrivals = route.alerts().dlqArrivals();
    Integer mostDepth = route.alerts().dlqDepth();
    Duration window = route.abort().window();
    for (Side side : access.deadLetterSides()) {
      if (mostArrivals != null) {
        String when = "arrived within " + ReportText.duration(window);
        compare(route, new Alarm(side, false), arrivals(side, window), mostArrivals, when);
      }
      if (mostDepth != null) {
        compare(route, new Alarm(side, true), access.deadLetterDepth(side), mostDepth, "waiting");
      }
    }
  }

  private long arrivals(Side side, Duration window) {
    long arrivals = 0;
    for (SideReading reading :
        store
            .readings()
            .since(
                controller.name(),
                side,
                SideReading.Subject.DLQ,
                store.clock().instant().minus(window))) {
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
              .formatted(
                  ReportText.count(letters, "dead letter"), how, alarm.side().label(), limit);
      history.add(controller, EVENT, text);
      alerts.send(route, EVENT, text, List.of());
    }
  }
}
