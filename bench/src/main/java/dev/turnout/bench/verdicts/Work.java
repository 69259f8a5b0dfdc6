package dev.turnout.bench.verdicts;

import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * What one side does with one message. It starts as a prompt success, which {@link Behaviour}s then
 * change. Times are in milliseconds.
 */
final class Work {
  static final long MINUTE = 60_000;
  static final long NEVER = Long.MAX_VALUE / 4;

  /** An attempt that ends in {@code retry}, and the pause after it. */
  record Retry(List<SimulatedEffect> effects, long pause) {}

  final SimulatedOrder order;
  final Side side;
  final SplittableRandom random;
  final List<Retry> retries = new ArrayList<>(0);

  /** The last attempt's. */
  final List<SimulatedEffect> effects = new ArrayList<>(2);

  /** The amount of each invoice that the last attempt writes. */
  final List<Long> rows = new ArrayList<>(1);

  /** Null when no last attempt is ever reported. */
  @Nullable AttemptResult result;

  @Nullable String error;
  @Nullable String version;

  /** In the queue, before the first attempt. */
  long queued;

  /** Of each attempt. */
  double duration;

  /** From the end of an attempt until its outcome reaches the store. */
  long feedDelay = 250;

  boolean deadLettered;

  /** The side's queue refuses the message, which goes to legacy instead. */
  boolean refused;

  /** The invoice is booked at another amount than its own, which only an invariant shows. */
  boolean misbooked;

  private final long onset;

  Work(SimulatedOrder order, Side side, SplittableRandom random, long onset) {
    this.order = order;
    this.side = side;
    this.random = random;
    this.onset = onset;
    queued = random.nextLong(5, 200);
    // A bell between half and twice the usual time, with a slow tail.
    double spread = 0.5 + 0.75 * (random.nextDouble() + random.nextDouble());
    duration = order.type().usualMillis * spread * (chance(0.02) ? 5 : 1);
    succeed();
  }

  /** Luck of this side's own, which the other does not share. */
  boolean chance(double part) {
    return random.nextDouble() < part;
  }

  void succeed() {
    result = AttemptResult.SUCCESS;
    error = null;
    doNothing();
    if (order.type().effect != null) {
      effects.add(new SimulatedEffect(order.type().effect, order.cents(), null));
    }
    if (order.type() == JobType.PAYMENT) {
      rows.add(order.cents());
    }
  }

  void fail(String errorType) {
    result = AttemptResult.FAILED;
    error = errorType;
    doNothing();
  }

  void doNothing() {
    effects.clear();
    rows.clear();
  }

  long startedAt() {
    return order.routedAt() + queued;
  }

  /** From the kind's onset to the first attempt; negative before it. */
  long sinceOnset() {
    return startedAt() - onset;
  }

  long endedAt() {
    long end = startedAt() + (long) duration;
    for (Retry retry : retries) {
      end += retry.pause() + (long) duration;
    }
    return end;
  }

  long reportedAt() {
    return endedAt() + feedDelay;
  }

  ComparableResult conduct() {
    List<SimulatedEffect> all = new ArrayList<>(effects);
    for (Retry retry : retries) {
      for (SimulatedEffect effect : retry.effects()) {
        if (effect.idempotencyKey() == null || !all.contains(effect)) {
          all.add(effect);
        }
      }
    }
    all.sort(Comparator.comparing(SimulatedEffect::type).thenComparingLong(SimulatedEffect::cents));
    return new ComparableResult(result, all, List.copyOf(rows));
  }
}
