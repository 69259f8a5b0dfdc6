package dev.turnout.app.cli;

import dev.turnout.app.Connections;
import dev.turnout.brokers.Daemons;
import dev.turnout.config.RouteConfig;
import dev.turnout.shadowwriter.QueueSampler;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Stores a fresh reading of a route's queues and dead letters, in the background. */
final class LastReading {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final QueueSampler sampler;
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();

  LastReading(RouteConfig route, Store store) {
    Connections connections = new Connections(route);
    sampler = connections.sampler(store);
    done.completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    Daemons.named("turnout-last-reading").newThread(() -> take(connections)).start();
  }

  private void take(Connections connections) {
    try (connections) {
      sampler.sample();
      done.complete(true);
    } catch (RuntimeException e) {
      done.completeExceptionally(e);
    }
  }

  /** Waits for the reading. If the broker does not answer in time, stores a failed reading. */
  void finish() {
    try {
      if (!done.join()) {
        sampler.giveUp("The broker did not answer in " + PATIENCE.toSeconds() + " s.");
      }
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
