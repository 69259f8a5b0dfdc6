package dev.turnout.rollout.alerts;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.control.RouteContext;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** Alerts when dead letters pile up or arrive too fast, once each time a limit is crossed. */
public final class DeadLetterWatch {
  private static final String EVENT = "dead_letters";

  private record Alarm(Side side, boolean depth) {}

  private final RouteContext context;
  private final Stopwatch sinceCheck = new Stopwatch();
  private final Set<Alarm> raised = new HashSet<>();

  public DeadLetterWatch(RouteContext context) {
    this.context = context;
  }

  public boolean isDue() {
    RouteConfig route = context.route();
    return (route.alerts().dlqArrivals() != null || route.alerts().dlqDepth() != null)
        && context.controller().holdsLease()
        && !sinceCheck.isUnder(route.abort().every());
  }

  public void run() {
    sinceCheck.start();
    RouteConfig route = context.route();
    Integer mostArrivals = route.alerts().dlqArrivals();
    Integer mostDepth = route.alerts().dlqDepth();
    Duration window = route.abort().window();
    for (Side side : context.access().deadLetterSides()) {
      if (mostArrivals != null) {
        String when = "arrived within " + ReportText.duration(window);
        compare(new Alarm(side, false), arrivals(side, window), mostArrivals, when);
      }
      if (mostDepth != null) {
        compare(
            new Alarm(side, true), context.access().deadLetterDepth(side), mostDepth, "waiting");
      }
    }
  }

  private long arrivals(Side side, Duration window) {
    long arrivals = 0;
    Instant from = context.controller().now().minus(window);
    for (SideReading reading :
        context
            .store()
            .readings()
            .since(context.route().name(), side, SideReading.Subject.DLQ, from)) {
      arrivals += requireNonNullElse(reading.count(), 0L);
    }
    return arrivals;
  }

  private void compare(Alarm alarm, long letters, int limit, String how) {
    if (letters <= limit) {
      raised.remove(alarm);
    } else if (raised.add(alarm)) {
      String text =
          "%s %s on the %s side, above the limit of %d"
              .formatted(
                  ReportText.count(letters, "dead letter"), how, alarm.side().label(), limit);
      context.alert(EVENT, text);
    }
  }
}
