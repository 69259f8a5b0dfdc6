package dev.turnout.worker;

import dev.turnout.brokers.Claim;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the job that keeps crashing its worker's process. Every job that ran at the time counts the
 * crash too, so each is run alone before it is dead-lettered. Thread-safe.
 */
final class CrashRule {
  private static final int SUSPICIOUS = 2;

  /** The last two of these crashes were with the job alone, so one outside kill is not enough. */
  private static final int GUILTY = 4;

  /**
   * Extra deliveries for brokers that count no crashes, where a job that only waited is counted
   * too. Suspects run in random order, so each crash clears about half of the harmless ones.
   */
  private static final int SPARE_DELIVERIES = 20;

  private final int attempts;
  private final Set<String> blamedKeys = ConcurrentHashMap.newKeySet();

  CrashRule(int attempts) {
    this.attempts = attempts;
  }

  boolean isSuspect(Claim claim) {
    return claim.crashes() >= SUSPICIOUS || claim.attempt() > attempts + SUSPICIOUS;
  }

  /** Whether to dead-letter the job unrun. A key's later jobs only waited, so they are spared. */
  boolean condemns(Held held) {
    return held.claim.crashes() >= GUILTY
        || (held.claim.attempt() > attempts + SPARE_DELIVERIES
            && (held.key == null || blamedKeys.add(held.key)));
  }
}
