package dev.turnout.app.admin;

import dev.turnout.brokers.QueueRef;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.LiveRunRecorder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The side that posted outcomes count for. */
record OutcomeOwner(RouteConfig route, Side side) {
  /** Refuses a queue that is not exactly one side's, so that no line joins another route. */
  static OutcomeOwner ofQueue(Collection<RouteConfig> routes, String queue) {
    String name = bareName(QueueRef.named(queue));
    List<OutcomeOwner> owners = new ArrayList<>();
    for (RouteConfig route : routes) {
      for (Side side : Side.values()) {
        QueueRef own = route.topology().queue(side);
        if (own != null && bareName(own).equals(name)) {
          owners.add(new OutcomeOwner(route, side));
        }
      }
    }
    if (owners.size() != 1) {
      throw new HttpRefusal(
          409,
          owners.isEmpty()
              ? "No side has this queue, so its outcomes are not stored."
              : "Several routes have this queue; post to /api/routes/ROUTE/SIDE/outcomes.");
    }
    return owners.get(0);
  }

  /** On Redis the configuration may give Laravel's or Sidekiq's key in place of the name. */
  private static String bareName(QueueRef queue) {
    return LiveRunRecorder.nameInHooks(queue).replaceFirst("^(.*:)?queues?:", "");
  }
}
