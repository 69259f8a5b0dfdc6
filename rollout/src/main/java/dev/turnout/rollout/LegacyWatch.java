package dev.turnout.rollout;

import dev.turnout.brokers.Stopwatch;
import dev.turnout.config.RouteConfig;
import dev.turnout.store.Store;
import java.util.List;

/** Alerts when legacy consumes nothing after a rollback, once each time that it stalls. */
final class LegacyWatch implements Duty {
  private static final String EVENT = "legacy_stalled";

  private final Pilot pilot;
  private final Store store;
  private final Journal journal;
  private final Alerts alerts;
  private final Stopwatch sinceLook = new Stopwatch();
  private volatile boolean stalled;

  LegacyWatch(Pilot pilot, Store store, Journal journal, Alerts alerts) {
    this.pilot = pilot;
    this.store = store;
    this.journal = journal;
    this.alerts = alerts;
  }

  boolean isStalled() {
    return stalled;
  }

  @Override
  public boolean isDue() {
    return isWanted() ? !sinceLook.isUnder(pilot.view().route().abort().every()) : stalled;
  }

  private boolean isWanted() {
    return pilot.leads() && pilot.view().state().latch() != null;
  }

  @Override
  public void run() {
    sinceLook.start();
    RouteConfig route = pilot.view().route();
    boolean before = stalled;
    stalled = isWanted() && LegacyQueue.read(route, store, pilot.now()).stalled();
    if (stalled && !before) {
      String text = "rolled back, but " + LegacyQueue.STALLED + ". Start legacy's workers";
      journal.add(pilot, EVENT, text);
      alerts.send(route, EVENT, text, List.of());
    }
  }
}
