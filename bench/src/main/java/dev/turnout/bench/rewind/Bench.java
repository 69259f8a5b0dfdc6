package dev.turnout.bench.rewind;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.worker.RunningWorker;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;

/** Capture's cost to production, a shadow's rate, and the verdict on a job with shared state. */
public final class Bench {
  private static final int JOBS = 3000;
  private static final int ORDERS = 5000;

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(arguments, Bench::run);
  }

  public static void run(Harness harness) throws Exception {
    if (harness.wants("cost")) {
      try (PostgresServer server = new PostgresServer(true)) {
        cost(harness, "PostgreSQL", server);
      }
      try (MariaDbServer server = new MariaDbServer(true)) {
        cost(harness, "MariaDB", server);
      }
    }
    for (BillingShop.Stack stack : BillingShop.Stack.values()) {
      String name = stack.name().toLowerCase(Locale.ROOT);
      if (harness.wants(name + "-rate")) {
        rate(harness, stack);
      }
      if (harness.wants(name + "-replica")) {
        verdict(harness, stack, true);
      }
      if (harness.wants(name + "-production")) {
        verdict(harness, stack, false);
      }
    }
  }

  private static void cost(Harness harness, String name, DatabaseServer server) throws Exception {
    CaptureCost cost = new CaptureCost(server);
    cost.measure(harness.scaled(JOBS / 3));
    Medians medians =
        harness.measure(
            "A job that changes five rows",
            new Harness.Contender(name, () -> cost.measure(harness.scaled(JOBS))));
    double without = medians.of(name, CaptureCost.figure(CaptureCost.Session.WITHOUT_CAPTURE));
    harness.atMost(
        name + ": ms added to a marked job",
        (medians.of(name, CaptureCost.figure(CaptureCost.Session.MARKED)) - without) / 1000,
        1);
    harness.atMost(
        name + ": % added to an unmarked job",
        100 * (medians.of(name, CaptureCost.figure(CaptureCost.Session.UNMARKED)) / without - 1),
        3);
  }

  /** Each trial replays the same recordings through one warm worker. */
  private static void rate(Harness harness, BillingShop.Stack stack) throws Exception {
    int orders = harness.scaled(ORDERS);
    try (BillingShop shop = new BillingShop(stack, true, 0, 100)) {
      ShadowTrial trial = new ShadowTrial(shop);
      trial.record(orders);
      AtomicInteger finished = new AtomicInteger();
      try (RunningWorker ignored = shop.startPort("shadow", "correct", order -> null, finished)) {
        shop.await("the shadow has finished", () -> finished.get() >= orders);
        String name = stack.database.name().toLowerCase(Locale.ROOT);
        Harness.Contender replay =
            new Harness.Contender(name, () -> trial.replay(orders, finished));
        double rate = harness.measure("One shadow worker", replay).of(name, TrialFigures.RATE);
        shop.padJournal(10);
        double padded =
            harness.measure("With ten times the journal", replay).of(name, TrialFigures.RATE);
        assertThat(shop.reportOfAll().at("/changes/matched").asInt())
            .as("messages that were compared")
            .isGreaterThanOrEqualTo(orders * 95 / 100);
        harness.atLeast(name + ": one shadow worker, msg/s", rate, 300);
        // Rates vary by that much between runs.
        harness.atMost(name + ": cost with ten times the journal", rate / padded, 1.1);
      }
    }
  }

  private static void verdict(Harness harness, BillingShop.Stack stack, boolean onReplica) {
    int orders = harness.scaled(ORDERS);
    String name =
        stack.name().toLowerCase(Locale.ROOT)
            + (onReplica ? " on a replica: " : " on production: ");
    try (BillingShop shop = new BillingShop(stack, onReplica, 0, 100)) {
      ShadowTrial trial = new ShadowTrial(shop);
      JsonNode changes = trial.correctPort(orders).path("changes");
      System.err.println(name + changes);
      List<String> billed = BillingShop.contents(shop.production);
      int unnamed = ShadowTrial.unnamed(trial.plantedBugs(orders)).size();
      assertThat(shop.payments.callsFromJava()).as("calls by the shadow").isZero();
      assertThat(shop.sandboxContents().equals(billed))
          .as("the shadow left no row behind")
          .isTrue();
      harness.atMost(name + "differences", changes.path("mismatched").asInt(), 0);
      harness.atLeast(
          name + "% comparable", 100 - 100.0 * changes.path("not_comparable").asInt() / orders, 95);
      harness.atLeast(
          name + "bugs named", PlantedBug.values().length - unnamed, PlantedBug.values().length);
    }
  }
}
