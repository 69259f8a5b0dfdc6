package dev.turnout.worker.effects;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches an exception's causes, since futures and frameworks wrap what a handler throws. */
public final class ExceptionCauses {
  private ExceptionCauses() {}

  /** The failure itself, then its causes. Bounded, since they can form a cycle. */
  static Stream<Throwable> of(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
  }

  public static <T> @Nullable T find(Throwable failure, Class<T> type) {
    return of(failure).filter(type::isInstance).map(type::cast).findFirst().orElse(null);
  }
}
