package dev.turnout.brokers.sql;

import dev.turnout.brokers.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs a source's changes in order on a thread of its own, so that the next rows can be read. */
final class Mover implements AutoCloseable {
  private final Link link;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Daemons.named("turnout-table-mover"));
  private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

  /** Closes the connection when it is closed itself. */
  Mover(Link link) {
    this.link = link;
  }

  /** After a failure no later work runs: the source has failed, so nobody would record the move. */
  <T> CompletableFuture<T> submit(Link.TableWork<T> work) {
    CompletableFuture<T> next = last.thenApplyAsync(done -> link.onTable(work), thread);
    last = next;
    return next;
  }

  @Override
  public void close() {
    last.handle((done, failure) -> true).join();
    thread.shutdown();
    link.close();
  }
}
