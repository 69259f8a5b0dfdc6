package dev.turnout.app.cli;

import dev.turnout.app.RouteConnections;
import dev.turnout.common.DaemonThreads;
import dev.turnout.config.RouteConfig;
import dev.turnout.shadowwriter.QueueSampler;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Stores a fresh reading of a route's queues and dead letters, in the background. */
public final class FreshQueueReading {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final QueueSampler sampler;
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();

  public FreshQueueReading(RouteConfig route, Store store) {
    RouteConnections connections = new RouteConnections(route);
    sampler = connections.sampler(store);
    done.completeOnTimeout(false, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    DaemonThreads.named("turnout-last-reading").newThread(() -> take(connections)).start();
  }

  private void take(RouteConnections connections) {
    try (connections) {
      sampler.sample();
      done.complete(true);
    } catch (RuntimeException e) {
      done.completeExceptionally(e);
    }
  }

  /** Waits for the reading. If the broker does not answer in time, stores a failed reading. */
  public void finish() {
    if (!done.join()) {
      sampler.giveUp("The broker did not answer in " + TIMEOUT.toSeconds() + " s.");
    }
  }
}
