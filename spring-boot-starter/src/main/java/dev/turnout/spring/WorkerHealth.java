package dev.turnout.spring;

import dev.turnout.spring.support.BootExtensions;
import java.util.List;
import java.util.function.Supplier;

/** Actuator's health indicator {@code turnout}. */
final class WorkerHealth {
  private static final List<String> PACKAGES =
      List.of(
          "org.springframework.boot.actuate.health", "org.springframework.boot.health.contributor");

  private WorkerHealth() {}

  static void install(BootExtensions boot, Supplier<WorkerLifecycle> worker) {
    for (String prefix : PACKAGES) {
      boot.implement(
          "turnoutHealthIndicator",
          prefix + ".HealthIndicator",
          (proxy, method, arguments) -> health(method.getReturnType(), worker.get()));
    }
  }

  private static Object health(Class<?> type, WorkerLifecycle worker)
      throws ReflectiveOperationException {
    Object builder = type.getMethod(worker.isHealthy() ? "up" : "down").invoke(null);
    builder
        .getClass()
        .getMethod("withDetail", String.class, Object.class)
        .invoke(builder, "mode", worker.mode());
    return builder.getClass().getMethod("build").invoke(builder);
  }
}
