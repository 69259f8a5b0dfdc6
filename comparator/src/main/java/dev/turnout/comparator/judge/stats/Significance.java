package dev.turnout.comparator.judge.stats;

/** How significant a finding must be for each consequence, as a log-likelihood ratio. */
public final class Significance {
  /** Chance gives this in about one stretch in ten million; a migration has tens of thousands. */
  public static final double ABORTS = 14;

  /** About one in thirty thousand: the verdict is inconclusive. */
  public static final double HOLDS = 8;

  /** About one in 250: the verdict stands, but a plan waits for more messages. */
  public static final double DELAYS = 3.5;

  private Significance() {}
}
