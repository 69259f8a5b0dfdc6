package dev.turnout.store;

import org.jspecify.annotations.Nullable;

/** The store could not be read or written. The message is one plain sentence with no secret. */
public final class StoreException extends RuntimeException {
  public StoreException(String sentence, @Nullable Throwable cause) {
    super(sentence, cause);
  }

  public StoreException(String sentence) {
    super(sentence);
  }
}
