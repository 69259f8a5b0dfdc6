package dev.turnout.faults;

import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** Waits for what the router owes. A wait that runs out is recorded, and ends the run. */
record ProgressWaiter(RouteHistory history, Duration limit) {
  /**
   * Above the longest wait that the docs name for live traffic: a minute, for a handover or a Kafka
   * transaction.
   */
  static final Duration LIMIT = Duration.ofMinutes(2);

  /** Ends a run whose history has the reason. */
  static final class Stall extends RuntimeException {}

  void await(String what, Callable<Boolean> condition) {
    if (!within(limit, condition)) {
      throw stall("not within " + limit.toSeconds() + " s: " + what);
    }
  }

  void awaitArrivals() {
    await("every message arrives", () -> history.awaited().isEmpty());
  }

  Stall stall(String what) {
    history.add(new HistoryEvent.Stalled(what));
    return new Stall();
  }

  /** Whether the condition came to hold. */
  static boolean within(Duration limit, Callable<Boolean> condition) {
    try {
      Waits.forThat("it holds").pollInterval(Duration.ofMillis(150)).atMost(limit).until(condition);
      return true;
    } catch (ConditionTimeoutException e) {
      return false;
    }
  }

  /** Lets a fault or the traffic last. */
  static void pass(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
