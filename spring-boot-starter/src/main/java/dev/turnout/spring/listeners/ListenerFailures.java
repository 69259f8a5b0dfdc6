package dev.turnout.spring.listeners;

import dev.turnout.common.Causes;
import dev.turnout.spring.support.Proxies;
import java.util.function.BiConsumer;
import org.aopalliance.intercept.MethodInvocation;

/** Notices and names a listener's failure. */
final class ListenerFailures {
  private ListenerFailures() {}

  /** Wraps what is handed a failure that the container's interceptors may never see. */
  static Object noticing(Object errorHandler, BiConsumer<MethodInvocation, Throwable> failed) {
    return Proxies.around(
        errorHandler,
        call -> {
          for (Object argument : call.getArguments()) {
            if (argument instanceof Throwable failure
                && call.getMethod().getName().matches("handleError|process(Batch)?")) {
              failed.accept(call, failure);
            }
          }
          return call.proceed();
        });
  }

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
