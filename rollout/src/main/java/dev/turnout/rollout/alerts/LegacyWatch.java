package dev.turnout.rollout.alerts;

import dev.turnout.common.Stopwatch;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.control.HistoryWriter;
import dev.turnout.rollout.control.RouteController;
import dev.turnout.rollout.control.RouteTask;
import dev.turnout.store.Store;
import java.util.List;

/** Alerts when legacy consumes nothing after a rollback, once each time that it stalls. */
public final class LegacyWatch implements RouteTask {
  private static final String EVENT = "legacy_stalled";

  private final RouteController controller;
  private final Store store;
  private final HistoryWriter history;
  private final AlertSender alerts;
  private final Stopwatch sinceCheck = new Stopwatch();
  private volatile boolean stalled;

  public LegacyWatch(
      RouteController controller, Store store, HistoryWriter history, AlertSender alerts) {
    this.controller = controller;
    this.store = store;
    this.history = history;
    this.alerts = alerts;
  }

  public boolean isStalled() {
    return stalled;
  }

  @Override
  public boolean isDue() {
    return isWanted() ? !sinceCheck.isUnder(controller.view().route().abort().every()) : stalled;
  }

  private boolean isWanted() {
    return controller.holdsLease() && controller.view().state().latch() != null;
  }

  @Override
  public void run() {
    sinceCheck.start();
    RouteConfig route = controller.view().route();
    boolean before = stalled;
    stalled = isWanted() && LegacyHealth.read(route, store, controller.now()).stalled();
    if (stalled && !before) {
      String text = "rolled back, but " + LegacyHealth.STALLED + ". Start legacy's workers";
      history.add(controller, EVENT, text);
      alerts.send(route, EVENT, text, List.of());
    }
  }
}
