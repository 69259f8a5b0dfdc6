package dev.turnout.bench.verdicts;

import dev.turnout.messages.Side;
import java.util.SplittableRandom;

/** A kind's three consumers. */
final class Consumers {
  static final String FIRST_VERSION = "1.0";
  private static final String NEXT_VERSION = "1.1";

  private final Kind kind;
  private final SplittableRandom random;
  private long onset = Work.NEVER;

  Consumers(Kind kind, SplittableRandom random) {
    this.kind = kind;
    this.random = random;
  }

  /** {@link Work#NEVER} until the plan has reached the step in which it lies. */
  long onset() {
    return onset;
  }

  void setOnset(long time) {
    onset = time;
  }

  SimulatedDelivery deliver(SimulatedOrder order, Side side) {
    Work work = new Work(order, side, random, onset);
    boolean released = kind.releasedTo.contains(side) && work.sinceOnset() >= 0;
    if (kind.versioned && side != Side.LEGACY) {
      work.version = released ? NEXT_VERSION : FIRST_VERSION;
    }
    kind.habits.change(work);
    if (kind.fault == null || !released) {
      return new SimulatedDelivery(work, null);
    }
    SimulatedDelivery.Sound sound = SimulatedDelivery.Sound.of(work);
    kind.fault.change(work);
    return new SimulatedDelivery(work, sound);
  }
}
