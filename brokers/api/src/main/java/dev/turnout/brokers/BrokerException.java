package dev.turnout.brokers;

import org.jspecify.annotations.Nullable;

/** A broker call failed. The message is one plain sentence for the user, with no secret. */
public final class BrokerException extends RuntimeException {
  private enum Kind {
    PASSING,
    MISSING_QUEUE,
    LASTING,
    DENIED
  }

  private final Kind kind;

  /** A temporary failure, such as a lost connection. */
  public BrokerException(String sentence) {
    this(sentence, null, Kind.PASSING);
  }

  public BrokerException(String sentence, @Nullable Throwable cause) {
    this(sentence, cause, Kind.PASSING);
  }

  private BrokerException(String sentence, @Nullable Throwable cause, Kind kind) {
    super(sentence, cause);
    this.kind = kind;
  }

  /** A failure that retrying cannot fix, such as a wrong password. It stops a starting router. */
  public static BrokerException needsOperator(String sentence, @Nullable Throwable cause) {
    return new BrokerException(sentence, cause, Kind.LASTING);
  }

  /** The login works but lacks a permission for this call. This also needs the operator. */
  public static BrokerException denied(String sentence, @Nullable Throwable cause) {
    return new BrokerException(sentence, cause, Kind.DENIED);
  }

  /** The queue does not exist. Someone may still create it. */
  public static BrokerException missingQueue(String sentence, @Nullable Throwable cause) {
    return new BrokerException(sentence, cause, Kind.MISSING_QUEUE);
  }

  public boolean isMissingQueue() {
    return kind == Kind.MISSING_QUEUE;
  }

  public boolean isDenied() {
    return kind == Kind.DENIED;
  }

  public boolean needsOperator() {
    return kind == Kind.LASTING || kind == Kind.DENIED;
  }
}
