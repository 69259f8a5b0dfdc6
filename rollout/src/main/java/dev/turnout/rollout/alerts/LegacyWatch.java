package dev.turnout.rollout.alerts;

import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Side;
import dev.turnout.rollout.control.RouteContext;

/** Alerts when legacy consumes nothing after a rollback, once each time that it stalls. */
public final class LegacyWatch {
  private static final String EVENT = "legacy_stalled";

  private final RouteContext context;
  private final Stopwatch sinceCheck = new Stopwatch();
  private volatile boolean stalled;

  public LegacyWatch(RouteContext context) {
    this.context = context;
  }

  public boolean isStalled() {
    return stalled;
  }

  public boolean isDue() {
    return isWanted() ? !sinceCheck.isUnder(context.route().abort().every()) : stalled;
  }

  private boolean isWanted() {
    return context.controller().holdsLease() && context.controller().view().state().latch() != null;
  }

  public void run() {
    sinceCheck.start();
    boolean before = stalled;
    stalled =
        isWanted()
            && ConsumerHealth.read(
                    context.route(), Side.LEGACY, context.store(), context.controller().now())
                .stalled();
    if (stalled && !before) {
      String text = "rolled back, but " + LegacyHealth.STALLED + ". Start legacy's workers";
      context.alert(EVENT, text);
    }
  }
}
