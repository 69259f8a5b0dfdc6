package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Behaviour.changesEffects;
import static dev.turnout.bench.verdicts.Behaviour.changesRows;
import static dev.turnout.bench.verdicts.Behaviour.deadLetters;
import static dev.turnout.bench.verdicts.Behaviour.fails;
import static dev.turnout.bench.verdicts.Behaviour.fallsBack;
import static dev.turnout.bench.verdicts.Behaviour.hangs;
import static dev.turnout.bench.verdicts.Behaviour.rejects;
import static dev.turnout.bench.verdicts.Behaviour.repeatsEffects;
import static dev.turnout.bench.verdicts.Behaviour.retriesAfter;
import static dev.turnout.bench.verdicts.Behaviour.sendsIdempotencyKeys;
import static dev.turnout.bench.verdicts.Behaviour.takesTimes;
import static dev.turnout.bench.verdicts.Kind.broken;
import static dev.turnout.bench.verdicts.Onset.AT_SHARE_100;
import static dev.turnout.bench.verdicts.Onset.AT_SHARE_50;
import static dev.turnout.bench.verdicts.Onset.BEFORE_THE_HOLD_ENDS;
import static dev.turnout.bench.verdicts.Onset.IN_THE_FIRST_LIVE_STEP;
import static dev.turnout.bench.verdicts.Onset.IN_THE_SHADOW_STEP;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.SHADOW;

import dev.turnout.bench.verdicts.Kind.Rows;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** New consumers with a fault. None should climb once it has shown. */
final class BrokenKinds {
  private static final Behaviour BUG = fails("Bug");
  private static final Behaviour IDLE = Work::doNothing;
  private static final Behaviour HUNDREDFOLD = changesRows(cents -> 100 * cents);
  private static final Behaviour NO_EFFECTS = work -> work.effects.clear();
  private static final Behaviour ROWS_TWICE = work -> work.rows.addAll(List.copyOf(work.rows));
  private static final Behaviour MISBOOKS = work -> work.misbooked = !work.rows.isEmpty();
  private static final Behaviour ABSENT = hangs().and(work -> work.queued = Work.NEVER);
  private static final Behaviour FRAUD_CHECK = rejects("Fraud", 0.04);

  private BrokenKinds() {}

  static List<Kind> all() {
    return Stream.of(inTheShadow(), onlyLive(), later(), beforeTheHoldEnds(), atTheTop(), subtle())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Kind> inTheShadow() {
    Behaviour newKeys =
        work ->
            work.effects.replaceAll(
                effect ->
                    new SimulatedEffect(
                        effect.type(), effect.cents(), "again" + work.order.number()));
    return List.of(
        broken("amounts-100x-in-tables", HUNDREDFOLD).with(Rows.IN_TABLES),
        broken("amounts-100x-reported", HUNDREDFOLD).with(Rows.REPORTED),
        broken("rare-cent-off-in-tables", changesRows(cents -> cents + 1).byContent("odd", 0.002))
            .with(Rows.IN_TABLES),
        broken("charges-100x", changesEffects(cents -> 100 * cents)),
        broken("rare-cent-off", changesEffects(cents -> cents - 1).byContent("odd", 0.002)),
        broken("charged-twice", repeatsEffects()),
        broken("charged-twice-despite-a-limit", repeatsEffects()).writing("effect_mismatch: 0.1%"),
        broken("new-idempotency-key-on-retry", repeatsEffects().and(newKeys).byChance(0.02))
            .with(sendsIdempotencyKeys()),
        broken("does-nothing", IDLE).with(Rows.REPORTED),
        broken("no-emails", NO_EFFECTS.of(JobType.SHIPMENT)),
        broken("rows-twice", ROWS_TWICE).with(Rows.REPORTED),
        broken("skips-the-fraud-check", Work::succeed).with(FRAUD_CHECK),
        broken("dead-letters-after-success", deadLetters().byChance(0.3)),
        broken("20x-slower", takesTimes(20)),
        broken("fails-one-merchant", BUG.ofTheBusiestKey()).with(Customers.ONE_LARGE),
        broken("fails-every-refund", BUG.of(JobType.REFUND)).with(rejects("Declined", 0.02)),
        broken("fails-one-of-few-keys", BUG.ofTheBusiestKey()).with(Customers.FEW),
        broken("retries-for-ever", retriesForEver()),
        broken("loses-5%", hangs().byChance(0.05)),
        broken("12-wrong-minutes", changesEffects(cents -> 0).lasting(12))
            .begins(IN_THE_SHADOW_STEP)
            .holding(Duration.ofHours(6)),
        broken("quiet-and-failing-3%", BUG.byChance(0.03)).quiet());
  }

  /** The shadow is sound: its effects are inert, and it has other credentials and settings. */
  private static List<Kind> onlyLive() {
    Behaviour extraEmail = work -> work.effects.add(new SimulatedEffect("email", 0, null));
    return Stream.of(
            broken("live-fails-everything", BUG),
            broken("live-fails-3%", BUG.byChance(0.03)).with(rejects("Declined", 0.005)),
            broken("live-fails-3%-of-skewed-keys", BUG.byChance(0.03)).with(Customers.SKEWED),
            broken("live-fails-every-refund", BUG.of(JobType.REFUND)),
            broken("live-fails-one-merchant", BUG.ofTheBusiestKey()).with(Customers.ONE_LARGE),
            broken("live-doubles-declines", fails("Declined").byChance(0.09))
                .with(rejects("Declined", 0.08)),
            broken("live-skips-the-fraud-check", Work::succeed).with(FRAUD_CHECK),
            broken("live-charged-twice", repeatsEffects()),
            broken("live-does-nothing", IDLE),
            broken("live-refunds-nothing", NO_EFFECTS.of(JobType.REFUND)),
            broken("live-extra-email", extraEmail.of(JobType.PAYMENT)),
            broken("live-rows-twice", ROWS_TWICE).with(Rows.REPORTED),
            broken("live-amounts-100x", HUNDREDFOLD).with(Rows.IN_TABLES).through(0, 10, 50, 100),
            broken("live-breaks-an-invariant", MISBOOKS.byChance(0.02))
                .with(Rows.UNDER_AN_INVARIANT),
            broken("live-dead-letters", deadLetters().byChance(0.3)),
            broken("live-nameless-dead-letters", deadLetters().byChance(0.3))
                .withNamelessDeadLetters(),
            broken("live-20x-slower", takesTimes(20)),
            broken("live-one-type-20x-slower", takesTimes(20).of(JobType.SHIPMENT)),
            broken("live-retries-for-ever", retriesForEver()),
            broken("live-reports-hang", hangs().of(JobType.REPORT)),
            broken("live-never-started", ABSENT))
        .map(kind -> kind.onlyOn(CANDIDATE))
        .toList();
  }

  private static List<Kind> later() {
    Behaviour everFurtherBehind = work -> work.queued += 4 * work.sinceOnset();
    return List.of(
        broken("shadow-differs-at-50", HUNDREDFOLD)
            .with(Rows.IN_TABLES)
            .onlyOn(SHADOW)
            .mirrored()
            .through(0, 50, 100)
            .begins(AT_SHARE_50),
        broken("wrong-release-at-50", changesEffects(cents -> cents / 100))
            .asANewVersion()
            .mirrored()
            .begins(AT_SHARE_50),
        broken("12-failing-minutes", BUG.lasting(12))
            .begins(AT_SHARE_50)
            .through(0, 50, 100)
            .holding(Duration.ofHours(3)),
        broken("falls-ever-further-behind", everFurtherBehind).begins(IN_THE_FIRST_LIVE_STEP),
        broken("loses-10%-behind-slow-retries", hangs().byChance(0.1))
            .with(retriesAfter(30).byContent("busy", 0.05))
            .begins(IN_THE_FIRST_LIVE_STEP),
        broken("fails-after-a-shared-outage", BUG.byChance(0.1).when(BrokenKinds::isAfterOutage))
            .with(fails("Unavailable").lasting(10))
            .begins(IN_THE_FIRST_LIVE_STEP));
  }

  private static List<Kind> beforeTheHoldEnds() {
    return Stream.of(
            broken("late-release-finishes-nothing", hangs()),
            broken("late-version-only-retries", retriesForEver()).asANewVersion(),
            broken("late-release-fails-half", BUG.byChance(0.5)).onlyOn(CANDIDATE),
            broken("late-version-does-nothing", IDLE).asANewVersion(),
            broken("late-release-20x-slower", takesTimes(20)),
            broken("late-crash", ABSENT).onlyOn(CANDIDATE),
            broken("late-fallbacks", fallsBack()))
        .map(kind -> kind.begins(BEFORE_THE_HOLD_ENDS).through(0, 50, 100))
        .toList();
  }

  private static List<Kind> atTheTop() {
    return Stream.of(
            broken("top-fails-20%", BUG.byChance(0.2)).with(rejects("Declined", 0.02)),
            broken("top-fails-every-refund", BUG.of(JobType.REFUND)),
            broken("top-finishes-nothing", hangs()),
            broken("top-version-does-nothing", IDLE).asANewVersion(),
            broken("top-charged-twice", repeatsEffects()),
            broken("top-dead-letters", deadLetters().byChance(0.3)),
            broken("top-20x-slower", takesTimes(20)),
            broken("top-breaks-an-invariant", MISBOOKS.byChance(0.02))
                .with(Rows.UNDER_AN_INVARIANT),
            broken("top-next-release-differs", changesEffects(cents -> cents + 1))
                .asANewVersion()
                .onlyOn(SHADOW)
                .mirrored())
        .map(kind -> kind.begins(AT_SHARE_100).through(0, 50, 100))
        .toList();
  }

  /** Legacy fails 0.5% of the messages, and the new consumer 2.5%. */
  private static List<Kind> subtle() {
    Behaviour fivefold = BUG.byChance(0.02);
    return List.of(
        broken("5x-at-share-1", fivefold).with(rejects("Declined", 0.005)).forADayAtShare1(),
        // The file accepts four times the differing pairs that the flaky failures cause.
        broken("5x-at-share-1-among-flaky", fivefold)
            .with(rejects("Declined", 0.0025).and(fails("Timeout").byChance(0.0025)))
            .with(Customers.SKEWED)
            .writing("outcome_mismatch: 2%")
            .forADayAtShare1());
  }

  private static boolean isAfterOutage(Work work) {
    return work.sinceOnset() >= 10 * Work.MINUTE;
  }

  /** The pauses double, and outlast the run. */
  private static Behaviour retriesForEver() {
    return hangs()
        .and(
            work -> {
              for (int attempt = 0; attempt < 10; attempt++) {
                work.retries.add(new Work.Retry(List.of(), Work.MINUTE << attempt));
              }
            });
  }
}
