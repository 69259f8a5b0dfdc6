package dev.turnout.app.verdicts;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A route's consumers, and where its plan should end.
 *
 * @param habit what every side does
 * @param fault what the shadow and the candidate do after that
 * @param highestShare that the route may ever have
 */
record Kind(
    String name,
    Tables tables,
    Consumer<Handling> habit,
    Consumer<Handling> fault,
    String verdict,
    int highestShare) {

  /** What the file says about the consumers' database. */
  enum Tables {
    NOTHING,
    ROWS,
    INVARIANT
  }

  private static final Consumer<Handling> NONE = work -> {};

  static List<Kind> all() {
    Consumer<Handling> fail = work -> work.report("failed");
    Consumer<Handling> deadLetter = work -> work.deadLettered = true;
    Consumer<Handling> hundredfold = work -> work.invoiced = 100 * work.order.cents();
    return List.of(
        new Kind("amounts-100x", Tables.ROWS, NONE, hundredfold, "abort", 0),
        broken("charged-twice", NONE, Handling::chargeTwice),
        broken("does-nothing", NONE, work -> work.report("success")),
        broken("skips-the-fraud-check", among(40, fail), Handling::succeed),
        broken("dead-letters-after-success", NONE, among(300, deadLetter)),
        broken("fails-one-merchant", NONE, when(work -> work.order.isTheMerchants(), fail)),
        broken("fails-every-refund", NONE, when(work -> work.order.isRefund(), fail)),
        broken("retries-for-ever", NONE, work -> work.report("retry")),
        new Kind(
            "20x-slower",
            Tables.NOTHING,
            NONE,
            work -> work.durationMillis *= 20,
            "inconclusive",
            0),
        new Kind(
            "shadow-differs-at-50",
            Tables.ROWS,
            NONE,
            when(work -> work.side.equals("shadow") && work.live > 0, hundredfold),
            "abort",
            50),
        new Kind("version-finishes-nothing", Tables.NOTHING, NONE, Kind::release, "abort", 50),
        new Kind(
            "breaks-an-invariant",
            Tables.INVARIANT,
            NONE,
            when(work -> work.live > 100, among(100, work -> work.booked = false)),
            "abort",
            50),
        healthy("declines", among(80, fail)),
        healthy("dead-letters-on-both", among(3, fail.andThen(deadLetter))),
        healthy("idempotent-retries", Kind::retryIdempotently));
  }

  @Override
  public String toString() {
    return name;
  }

  private static void release(Handling work) {
    work.version = work.live < 200 ? "1.0" : "1.1";
    if (work.live >= 200) {
      work.report("retry");
    }
  }

  /** Legacy and the new consumer retry different messages. */
  private static void retryIdempotently(Handling work) {
    work.sendIdempotencyKey();
    if (work.order.number() % 19 == (work.side.equals("legacy") ? 0 : 1)) {
      work.chargeTwice();
    }
  }

  private static Kind broken(String name, Consumer<Handling> habit, Consumer<Handling> fault) {
    return new Kind(name, Tables.NOTHING, habit, fault, "abort", 0);
  }

  private static Kind healthy(String name, Consumer<Handling> habit) {
    return new Kind(name, Tables.NOTHING, habit, NONE, "pass", 100);
  }

  private static Consumer<Handling> among(int perThousand, Consumer<Handling> action) {
    return when(work -> work.order.isAmong(perThousand), action);
  }

  private static Consumer<Handling> when(Predicate<Handling> condition, Consumer<Handling> action) {
    return work -> {
      if (condition.test(work)) {
        action.accept(work);
      }
    };
  }
}
