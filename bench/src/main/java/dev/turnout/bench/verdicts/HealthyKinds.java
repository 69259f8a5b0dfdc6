package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Behaviour.deadLetters;
import static dev.turnout.bench.verdicts.Behaviour.fails;
import static dev.turnout.bench.verdicts.Behaviour.fallsBack;
import static dev.turnout.bench.verdicts.Behaviour.hangs;
import static dev.turnout.bench.verdicts.Behaviour.lags;
import static dev.turnout.bench.verdicts.Behaviour.rejects;
import static dev.turnout.bench.verdicts.Behaviour.repeatsEffects;
import static dev.turnout.bench.verdicts.Behaviour.reportsLate;
import static dev.turnout.bench.verdicts.Behaviour.retriesAfter;
import static dev.turnout.bench.verdicts.Behaviour.sendsIdempotencyKeys;
import static dev.turnout.bench.verdicts.Behaviour.takesTimes;
import static dev.turnout.bench.verdicts.Kind.healthy;
import static dev.turnout.bench.verdicts.Work.MINUTE;

import dev.turnout.bench.verdicts.Kind.Rows;
import dev.turnout.store.blocks.AttemptResult;
import java.util.List;
import java.util.stream.Stream;

/** Systems whose new consumer is as good as legacy. Each should reach share 100. */
final class HealthyKinds {
  private HealthyKinds() {}

  static List<Kind> all() {
    return Stream.of(traffic(), failures(), delays(), outages(), differences())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Kind> traffic() {
    return List.of(
        healthy("identical"),
        healthy("skewed-keys").with(Customers.SKEWED).through(0, 25, 50, 100),
        healthy("one-large-merchant").with(Customers.ONE_LARGE),
        // Without a mirror, 200 keys cannot prove a step.
        healthy("few-keys").with(Customers.FEW).mirrored().through(0, 10, 50, 100),
        healthy("quiet-days").quiet(),
        healthy("reported-rows").with(Rows.REPORTED),
        healthy("equal-tables").with(Rows.IN_TABLES).through(0, 50, 100),
        healthy("old-violations")
            .with(Customers.SKEWED)
            .with(Rows.UNDER_AN_INVARIANT)
            .through(0, 50, 100));
  }

  private static List<Kind> failures() {
    Behaviour poison = fails("Poison").and(deadLetters()).byContent("poison", 0.003);
    return List.of(
        healthy("rare-failures").with(rejects("Invalid", 0.002)),
        healthy("declines").with(rejects("Declined", 0.08)),
        healthy("refunds-often-declined").with(rejects("Declined", 0.3).of(JobType.REFUND)),
        healthy("dead-letters-on-both").with(poison),
        healthy("nameless-dead-letters-on-both").with(poison).withNamelessDeadLetters(),
        healthy("crashes-on-both").with(hangs().and(deadLetters()).byContent("crash", 0.003)),
        // Each side fails other messages, so pairs differ, and the file has to accept that.
        healthy("flaky-and-accepted")
            .with(fails("Timeout").byChance(0.003))
            .writing("outcome_mismatch: 2%"),
        healthy("bad-batch-of-a-busy-key")
            .with(Customers.ONE_LARGE)
            .with(badBatch().ofTheBusiestKey()));
  }

  private static List<Kind> delays() {
    Behaviour pause = work -> work.queued += 8 * MINUTE - work.sinceOnset();
    Behaviour stuckFeed = work -> work.feedDelay += 20 * MINUTE - work.sinceOnset();
    return List.of(
        healthy("retries-after-30-minutes").with(retriesAfter(30).byContent("busy", 0.05)),
        healthy("flaky-retries").with(retriesAfter(1).byChance(0.03)),
        healthy("idempotent-retries")
            .with(sendsIdempotencyKeys())
            .with(repeatsEffects().byChance(0.05)),
        healthy("2-minutes-behind").with(lags(2).onTheNewConsumer()),
        healthy("10-minutes-behind").with(lags(10).onTheNewConsumer()),
        healthy("legacy-behind").with(lags(5).onLegacy()),
        healthy("both-pause").with(pause.lasting(8)),
        healthy("late-feed").with(reportsLate(20).onTheNewConsumer()),
        healthy("late-legacy-feed").with(reportsLate(20).onLegacy()),
        healthy("feed-stuck-once").with(stuckFeed.lasting(20).onTheNewConsumer()));
  }

  private static List<Kind> outages() {
    Behaviour outage = fails("Unavailable").lasting(10);
    return List.of(
        healthy("shared-outage").with(outage),
        healthy("shared-outage-with-lag").with(lags(2).onTheNewConsumer()).with(outage),
        healthy("long-shared-outage-with-lag")
            .with(lags(2).onTheNewConsumer())
            .with(fails("Unavailable").lasting(60)),
        healthy("shared-outage-of-one-type").with(outage.of(JobType.SHIPMENT)),
        healthy("shared-outage-retried").with(retriesAfter(12).lasting(10)),
        healthy("shared-slowdown").with(takesTimes(20).lasting(10)),
        healthy("brief-fallback").with(fallsBack().lasting(3)));
  }

  private static List<Kind> differences() {
    Behaviour renamed = work -> work.error = "CardDeclinedException";
    // Old and new workers run side by side until the last is replaced.
    Behaviour oldWorker = work -> work.version = Consumers.FIRST_VERSION;
    return List.of(
        healthy("faster").with(takesTimes(0.1).onTheNewConsumer()),
        healthy("half-as-slow-again").with(takesTimes(1.5).onTheNewConsumer()),
        healthy("other-error-names")
            .with(rejects("Declined", 0.02))
            .with(renamed.when(work -> work.result == AttemptResult.FAILED).onTheNewConsumer()),
        healthy("good-release").asANewVersion(),
        healthy("rolling-release")
            .asANewVersion()
            .with(oldWorker.byChance(0.5).lasting(6).onTheNewConsumer()));
  }

  /** What was sent within five minutes is malformed, whenever it is processed. */
  private static Behaviour badBatch() {
    return fails("Malformed")
        .when(
            work -> {
              long sent = work.sinceOnset() - work.queued;
              return sent >= 0 && sent < 5 * MINUTE;
            });
  }
}
