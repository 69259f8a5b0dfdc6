package dev.turnout.worker.payload;

import dev.turnout.worker.PermanentFailure;

/** A job that the worker dead-letters without running its handler. */
public final class JobRefusal extends PermanentFailure {
  private final String errorType;

  public JobRefusal(String errorType, String reason) {
    super(reason);
    this.errorType = errorType;
  }

  public String errorType() {
    return errorType;
  }
}
