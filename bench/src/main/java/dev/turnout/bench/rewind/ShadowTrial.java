package dev.turnout.bench.rewind;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.bench.TrialFigures;
import dev.turnout.worker.RunningWorker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Runs orders through legacy and a lagging shadow, and then replays them through a port full of
 * bugs.
 */
record ShadowTrial(BillingShop shop) {
  /** The shadow starts once legacy has finished this part of the orders. */
  private static final int LAG_DIVISOR = 10;

  /** Returns the route's report on the correct port. */
  JsonNode correctPort(int orders) {
    AtomicInteger finished = new AtomicInteger();
    shop.turnout.start().awaitSplit(0, 100);
    shop.startLegacy();
    shop.place(orders, true);
    shop.await(
        "legacy is ahead",
        () ->
            Integer.parseInt(shop.production.column("SELECT COUNT(*) FROM invoices").get(0))
                >= orders / LAG_DIVISOR);
    try (RunningWorker ignored = shop.startPort("shadow", "correct", order -> null, finished)) {
      shop.awaitInvoices();
      shop.await("the shadow has finished", () -> finished.get() >= orders);
    }
    return shop.reportOfAll();
  }

  /** Runs the orders through legacy alone, and ends its workers. */
  void record(int orders) {
    shop.turnout.start().awaitSplit(0, 100);
    shop.startLegacy();
    shop.place(orders, false);
    shop.awaitInvoices();
    shop.await(
        "legacy has ended every attempt",
        () ->
            shop.sandbox
                .column(
                    "SELECT COUNT(*) FROM turnout_journal WHERE outcome IN ('success', 'failed')")
                .equals(List.of(Integer.toString(orders))));
    shop.stopLegacy();
  }

  /** Times a running shadow over what is left once the replay command has ended. */
  TrialFigures replay(int orders, AtomicInteger finished) {
    finished.set(0);
    shop.turnout.command("replay", "orders").assertExit(0);
    int early = finished.get();
    long start = System.nanoTime();
    shop.await("the replay has finished", () -> finished.get() >= orders);
    return TrialFigures.rate(orders - early, Duration.ofNanos(System.nanoTime() - start));
  }

  /** Call after {@link #correctPort}. Each order meets one bug. */
  JsonNode plantedBugs(int orders) {
    AtomicInteger finished = new AtomicInteger();
    try (RunningWorker ignored = shop.startPort("shadow", "broken", PlantedBug::of, finished)) {
      shop.turnout.command("replay", "orders").assertExit(0);
      shop.await("the replay has finished", () -> finished.get() >= orders);
    }
    shop.report(route -> route.at("/versions/shadow").asText().equals("broken"));
    return shop.reportOfAll();
  }

  /** The bugs for which the report has no difference under the right name. */
  static List<PlantedBug> unnamed(JsonNode report) {
    List<String> named = report.at("/changes/differences").findValuesAsText("column");
    return Stream.of(PlantedBug.values()).filter(bug -> !named.contains(bug.named)).toList();
  }
}
