package dev.turnout.spring;

import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.ConfigException;
import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.spring.support.TurnoutSettings;
import dev.turnout.worker.RunningWorker;
import dev.turnout.worker.Worker;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/** Starts the worker once every bean is ready, and stops it before any is destroyed. */
final class WorkerLifecycle implements SmartLifecycle {
  /** A broker that is down is then waited for in the background. */
  private static final Duration FIRST_CONTACT = Duration.ofSeconds(10);

  private final ConfigurableApplicationContext context;
  private final TurnoutSettings settings;
  private final JobDataSources dataSources;
  private volatile @Nullable RunningWorker running;

  WorkerLifecycle(
      ConfigurableApplicationContext context,
      TurnoutSettings settings,
      JobDataSources dataSources) {
    this.context = context;
    this.settings = settings;
    this.dataSources = dataSources;
  }

  @Override
  public void start() {
    List<HandlerMethod> handlers = HandlerMethod.findAll(context.getBeanFactory());
    if (handlers.isEmpty() && !settings.hasQueue()) {
      return;
    }
    if (!settings.hasQueue()) {
      throw new ConfigException(
          "The application has a @TurnoutHandler and no queue. Set turnout.live-queue or turnout.shadow-queue, or set turnout.enabled to false.");
    }
    Worker worker = Worker.named(settings.name()).environment(settings.variables());
    settings.properties().forEach(worker::set);
    dataSources
        .join(context.getBeanFactory(), settings.database())
        .ifPresent(url -> worker.set("database", url));
    context.getBeanProvider(MeterRegistry.class).ifUnique(worker::metrics);
    context.getBeanProvider(OpenTelemetry.class).ifUnique(worker::tracing);
    handlers.forEach(handler -> handler.addTo(worker));
    RunningWorker started = worker.start();
    awaitFirstContact(started);
    running = started;
    DaemonThreads.named("turnout-watch").newThread(() -> watch(started)).start();
  }

  /** Makes a refused login or a missing queue fail the application's start. */
  private static void awaitFirstContact(RunningWorker worker) {
    Stopwatch waiting = Stopwatch.started();
    while (!worker.isHealthy() && !worker.hasStopped() && waiting.isUnder(FIRST_CONTACT)) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    if (worker.hasStopped()) {
      worker.await();
    }
  }

  private void watch(RunningWorker worker) {
    try {
      worker.await();
    } catch (RuntimeException e) {
      AvailabilityChangeEvent.publish(context, e, LivenessState.BROKEN);
    }
  }

  boolean isHealthy() {
    RunningWorker worker = running;
    return worker != null && worker.isHealthy();
  }

  String mode() {
    return settings.isShadow() ? "shadow" : "live";
  }

  @Override
  public void stop() {
    RunningWorker worker = running;
    if (worker != null) {
      worker.close();
      running = null;
    }
  }

  @Override
  public boolean isRunning() {
    return running != null;
  }
}
