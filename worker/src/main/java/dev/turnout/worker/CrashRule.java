package dev.turnout.worker;

import dev.turnout.brokers.Claim;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the job that keeps ending its worker's process. All jobs that ran beside it look as guilty,
 * so each runs alone before any is given up. Thread-safe.
 */
final class CrashRule {
  private static final int SUSPICIOUS = 2;

  /** So the last two were with the job alone, and one kill from outside condemns nothing. */
  private static final int GUILTY = 4;

  /**
   * Where only deliveries are counted, a job that merely waited is counted too. Suspects run in
   * random order, so each crash leaves about half of the innocent ones.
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

  /** Whether to give the job up unrun. A key's later jobs have only waited behind its first. */
  boolean condemns(Held held) {
    return held.claim.crashes() >= GUILTY
        || (held.claim.attempt() > attempts + SPARE_DELIVERIES
            && (held.key == null || blamedKeys.add(held.key)));
  }
}
