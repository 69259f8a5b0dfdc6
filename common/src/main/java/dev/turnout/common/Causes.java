package dev.turnout.common;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/** Looks through the exceptions that wrap a failure. */
public final class Causes {
  /** A chain of causes can be a loop. */
  private static final int DEEPEST = 20;

  private Causes() {}

  /** The failure itself, then its cause, and so on. */
  public static List<Throwable> of(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST).toList();
  }

  public static <T> Optional<T> find(Throwable failure, Class<T> type) {
    return of(failure).stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  public static Throwable root(Throwable failure) {
    List<Throwable> chain = of(failure);
    return chain.get(chain.size() - 1);
  }

  /** The failure of the work itself, without the wrappers that a future adds. */
  public static Throwable unwrap(Throwable failure) {
    return of(failure).stream()
        .filter(
            each -> !(each instanceof CompletionException || each instanceof ExecutionException))
        .findFirst()
        .orElse(failure);
  }
}
