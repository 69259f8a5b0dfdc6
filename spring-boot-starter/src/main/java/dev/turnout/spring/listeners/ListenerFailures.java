package dev.turnout.spring.listeners;

import dev.turnout.common.Causes;

/** Names a listener's failure. */
final class ListenerFailures {
  private ListenerFailures() {}

  /** The class of what the listener threw, without the container's wrapper. */
  static String errorType(Throwable failure) {
    return Causes.of(failure).stream()
        .filter(
            cause -> !cause.getClass().getSimpleName().equals("ListenerExecutionFailedException"))
        .findFirst()
        .orElse(failure)
        .getClass()
        .getName();
  }
}
