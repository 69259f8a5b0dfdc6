package dev.turnout.app.cli;

import dev.turnout.app.run.Service;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A command that runs until SIGTERM. */
public abstract class ServiceCommand<S extends Service> extends Subcommand {
  private volatile int exit = ExitCode.OK;

  protected abstract S start();

  /** May still end the process, by throwing. */
  protected void afterStart(S service) throws InterruptedException {}

  @Override
  public final Integer call() throws InterruptedException {
    CompletableFuture<S> started = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(started), "shutdown"));
    try {
      started.complete(start());
      afterStart(started.join());
    } catch (RuntimeException e) {
      exit = ExitCode.of(e);
      started.completeExceptionally(e);
      throw e;
    }
    Thread.currentThread().join();
    return exit;
  }

  /** The JVM would exit with 143 after SIGTERM, which supervisors read as a crash. */
  private void stop(CompletableFuture<S> started) {
    started
        .thenAccept(Service::close)
        .orTimeout(Service.STOP_WITHIN.toSeconds(), TimeUnit.SECONDS)
        .exceptionally(neverStarted -> null)
        .join();
    Runtime.getRuntime().halt(exit);
  }
}
