package dev.turnout.worker.scheduling;

/** How a job is reported whose producer set a time after which it must not start. */
public final class Expiry {
  public static final String ERROR_TYPE = "Expired";
  public static final String DETAIL = "Its producer's time limit passed before it could start.";

  private Expiry() {}
}
