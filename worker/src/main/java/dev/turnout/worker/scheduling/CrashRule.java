package dev.turnout.worker.scheduling;

import dev.turnout.brokers.intake.Claim;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the job that keeps crashing its worker's process. Every job that ran at the time counts the
 * crash too, so each is run alone before it is dead-lettered. Thread-safe.
 */
public final class CrashRule {
  private static final int RUN_ALONE_AFTER = 2;

  /** The last two of these crashes were with the job alone, so one outside kill is not enough. */
  private static final int GIVE_UP_AFTER = 4;

  /**
   * Extra deliveries for brokers that count no crashes, where a job that only waited is counted
   * too. Suspects run in random order, so each crash clears about half of the harmless ones.
   */
  private static final int SPARE_DELIVERIES = 20;

  private final int attempts;
  private final Set<String> givenUpKeys = ConcurrentHashMap.newKeySet();

  public CrashRule(int attempts) {
    this.attempts = attempts;
  }

  public void markIfSuspect(ClaimedJob claimed) {
    Claim claim = claimed.claim;
    claimed.suspect =
        claim.crashes() >= RUN_ALONE_AFTER || deliveries(claim) > attempts + RUN_ALONE_AFTER;
  }

  private static int deliveries(Claim claim) {
    return claim.attempt() - claim.frameworkAttempts();
  }

  /** Whether to dead-letter the job unrun. A key's later jobs only waited, so they are spared. */
  public boolean shouldGiveUp(ClaimedJob claimed) {
    return claimed.claim.crashes() >= GIVE_UP_AFTER
        || (deliveries(claimed.claim) > attempts + SPARE_DELIVERIES
            && (claimed.key == null || givenUpKeys.add(claimed.key)));
  }
}
