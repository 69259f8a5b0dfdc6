package dev.turnout.worker.scheduling;

import dev.turnout.messages.Format;
import dev.turnout.messages.formats.TimeLimits;
import java.time.Instant;

/** How a job ends whose producer set a time after which it must not start. */
public final class Expiry {
  public static final String ERROR_TYPE = "Expired";
  public static final String DETAIL = "Its producer's time limit passed before it could start.";

  private Expiry() {}

  public static boolean hasPassed(Format format, ClaimedJob claimed) {
    return TimeLimits.of(format, claimed.claim.message()).hasExpired(Instant.now());
  }

  /** Celery discards an expired task, where Laravel keeps such a job among its failed ones. */
  public static boolean discards(Format format, JobDisposition.Dead dead) {
    return format == Format.CELERY && dead.reason().equals(ERROR_TYPE + ": " + DETAIL);
  }
}
