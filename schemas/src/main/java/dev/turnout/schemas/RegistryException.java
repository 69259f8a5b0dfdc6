package dev.turnout.schemas;

import org.jspecify.annotations.Nullable;

/** The registry cannot be reached, refuses, or gives something unusable. The message says which. */
final class RegistryException extends RuntimeException {
  /** The HTTP status, or 0 if the registry gave none. */
  final int status;

  RegistryException(String sentence, int status, @Nullable Throwable cause) {
    super(sentence, cause);
    this.status = status;
  }
}
