package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Work.MINUTE;

import dev.turnout.messages.Side;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;

/** A habit or a fault of a consumer. It may be called on several threads, and keeps no state. */
interface Behaviour {
  void change(Work work);

  default Behaviour and(Behaviour next) {
    return work -> {
      change(work);
      next.change(work);
    };
  }

  default Behaviour when(Predicate<Work> condition) {
    return work -> {
      if (condition.test(work)) {
        change(work);
      }
    };
  }

  /** For the same messages on every side. */
  default Behaviour byContent(String trait, double part) {
    return when(work -> work.order.has(trait, part));
  }

  /** For other messages on each side. */
  default Behaviour byChance(double part) {
    return when(work -> work.chance(part));
  }

  default Behaviour of(JobType type) {
    return when(work -> work.order.type() == type);
  }

  default Behaviour ofTheBusiestKey() {
    return when(work -> work.order.customer() == Customers.BUSIEST);
  }

  default Behaviour onLegacy() {
    return when(work -> work.side == Side.LEGACY);
  }

  default Behaviour onTheNewConsumer() {
    return when(work -> work.side != Side.LEGACY);
  }

  /** For what is processed within so many minutes from the onset. */
  default Behaviour lasting(int minutes) {
    return when(work -> work.sinceOnset() >= 0 && work.sinceOnset() < minutes * MINUTE);
  }

  static Behaviour fails(String errorType) {
    return work -> work.fail(errorType);
  }

  /** Fails the given part of all messages, the same ones on every side. */
  static Behaviour rejects(String errorType, double part) {
    return fails(errorType).byContent(errorType, part);
  }

  static Behaviour deadLetters() {
    return work -> work.deadLettered = true;
  }

  /** Takes the message, and is not heard of again. */
  static Behaviour hangs() {
    return work -> {
      work.result = null;
      work.doNothing();
    };
  }

  static Behaviour takesTimes(double factor) {
    return work -> work.duration *= factor;
  }

  static Behaviour lags(int minutes) {
    return work -> work.queued += minutes * MINUTE;
  }

  static Behaviour reportsLate(int minutes) {
    return work -> work.feedDelay += minutes * MINUTE;
  }

  /** The first attempt gives up before it has done anything. */
  static Behaviour retriesAfter(int minutes) {
    return work -> work.retries.add(new Work.Retry(List.of(), minutes * MINUTE));
  }

  /** The first attempt gives up after its effects, and the second repeats them. */
  static Behaviour repeatsEffects() {
    return work -> work.retries.add(new Work.Retry(List.copyOf(work.effects), 10_000));
  }

  static Behaviour sendsIdempotencyKeys() {
    return work ->
        work.effects.replaceAll(
            effect ->
                new SimulatedEffect(effect.type(), effect.cents(), "k" + work.order.number()));
  }

  static Behaviour changesEffects(LongUnaryOperator cents) {
    return work ->
        work.effects.replaceAll(
            effect ->
                new SimulatedEffect(
                    effect.type(), cents.applyAsLong(effect.cents()), effect.idempotencyKey()));
  }

  static Behaviour changesRows(LongUnaryOperator cents) {
    return work -> work.rows.replaceAll(cents::applyAsLong);
  }

  /** The candidate's queue takes nothing. */
  static Behaviour fallsBack() {
    return work -> work.refused = work.side == Side.CANDIDATE;
  }
}
