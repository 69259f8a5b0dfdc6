package dev.turnout.schemas;

import org.jspecify.annotations.Nullable;

/** The registry cannot be reached, refuses, or gives something unusable. The message says which. */
sealed class RegistryException extends RuntimeException {
  /** The registry gives the schema, but it or one that it refers to cannot be used. */
  static final class Unusable extends RegistryException {
    Unusable(String sentence, Throwable cause) {
      super(sentence, 200, cause);
    }
  }

  /** The HTTP status, or 0 if the registry gave none. */
  final int status;

  RegistryException(String sentence, int status, @Nullable Throwable cause) {
    super(sentence, cause);
    this.status = status;
  }

  /** Whether the same request may succeed later with nothing put right by hand. */
  boolean mayPass() {
    return status == 0 || status == 408 || status == 409 || status == 429 || status >= 500;
  }
}
