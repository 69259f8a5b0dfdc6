package dev.turnout.comparator.judge;

/** How unlikely chance must be, as the log of the odds against it, for each consequence. */
final class Surprise {
  /** About one stretch in ten million, of the tens of thousands that a migration looks at. */
  static final double ABORTS = 14;

  /** About one in thirty thousand: the verdict is inconclusive. */
  static final double HOLDS = 8;

  /** About one in 250: the verdict stands, but a plan waits for more messages. */
  static final double DELAYS = 3.5;

  private Surprise() {}
}
