package dev.turnout.worker.effects;

import dev.turnout.common.Causes;
import dev.turnout.worker.PermanentFailure;
import dev.turnout.worker.RetryLater;
import dev.turnout.worker.Unavailable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;

/** What the exception of an effect's action says about whether the call took effect. */
public enum CallFailure {
  /** It was never sent, or the service said no. */
  REFUSED,

  /** It timed out or its connection broke, so the service may have acted. */
  UNANSWERED,

  /** Perhaps a refusal, such as a client's exception for a declined card, and perhaps not. */
  UNEXPLAINED;

  public static CallFailure of(Throwable failure) {
    if (Causes.of(failure).stream().anyMatch(CallFailure::isUnsent)) {
      return REFUSED;
    }
    if (Causes.of(failure).stream().anyMatch(CallFailure::isUnanswered)) {
      return UNANSWERED;
    }
    return isDeliberate(failure) ? REFUSED : UNEXPLAINED;
  }

  /** Whether the handler chose the outcome, with {@link PermanentFailure} or {@link RetryLater}. */
  public static boolean isDeliberate(Throwable failure) {
    return Causes.of(failure).stream()
        .anyMatch(cause -> cause instanceof PermanentFailure || cause instanceof RetryLater);
  }

  private static boolean isUnsent(Throwable cause) {
    return cause instanceof Unavailable
        || cause instanceof ConnectException
        || cause instanceof NoRouteToHostException
        || cause instanceof UnknownHostException
        || isNamed(cause, "ConnectTimeout");
  }

  private static boolean isUnanswered(Throwable cause) {
    return cause instanceof IOException
        || cause instanceof InterruptedException
        || isNamed(cause, "Timeout");
  }

  /** Each client library has its own exceptions for timeouts, with no common supertype. */
  private static boolean isNamed(Throwable cause, String part) {
    return cause.getClass().getSimpleName().contains(part);
  }
}
