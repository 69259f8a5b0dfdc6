package dev.turnout.brokers.sql.routing;

import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.common.DaemonThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs a source's changes in order on a thread of its own, so that the next rows can be read. */
final class TableWriteThread implements AutoCloseable {
  private final TableConnection connection;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(DaemonThreads.named("turnout-table-mover"));
  private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

  /** Closes the connection when it is closed itself. */
  TableWriteThread(TableConnection connection) {
    this.connection = connection;
  }

  /** After a failure no later work runs: the source has failed, so nobody would record the move. */
  <T> CompletableFuture<T> submit(TableConnection.TableWork<T> work) {
    CompletableFuture<T> next = last.thenApplyAsync(done -> connection.onTable(work), thread);
    last = next;
    return next;
  }

  @Override
  public void close() {
    last.handle((done, failure) -> true).join();
    thread.shutdown();
    connection.close();
  }
}
