package dev.turnout.rollout.alerts;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;

/** Whether legacy could take the candidate's messages over. */
public final class LegacyHealth {
  public static final String STALLED = "messages wait in legacy's queue with no sign of a consumer";

  private LegacyHealth() {}

  /** Whether legacy has no consumer, so that an abort must not roll back. False if unknown. */
  public static boolean isDead(RouteConfig route, Store store, Judgement judgement) {
    try {
      return !judgement.legacyAlive()
          && ConsumerHealth.read(route, Side.LEGACY, store, judgement.at()).isDead();
    } catch (StoreException unknown) {
      return false;
    }
  }
}
