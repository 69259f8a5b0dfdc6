package dev.turnout.common;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Runs work on another thread while the caller goes on. */
public final class BackgroundWork {
  // With two cores, the common pool would start a thread for each task.
  private static final Executor THREADS =
      Executors.newCachedThreadPool(DaemonThreads.named("turnout-background"));

  private BackgroundWork() {}

  public static <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, THREADS);
  }

  /** Waits for the work, and rethrows its exception unwrapped. */
  public static <T> T await(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
