package dev.turnout.worker.database;

import dev.turnout.common.DaemonThreads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes a worker's old rows of processed messages, on a thread and a connection of its own. */
public final class ProcessedMessagePruner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessedMessagePruner.class);
  private static final Duration EVERY = Duration.ofMinutes(10);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("turnout-prune"));

  public ProcessedMessagePruner(
      DataSource database, ProcessedMessages processed, String worker, Duration keep) {
    Future<?> unused =
        thread.scheduleWithFixedDelay(
            () -> prune(database, processed, worker, Instant.now().minus(keep)),
            0,
            EVERY.toSeconds(),
            TimeUnit.SECONDS);
  }

  private static void prune(
      DataSource database, ProcessedMessages processed, String worker, Instant before) {
    try (Connection connection = database.getConnection()) {
      connection.setAutoCommit(false);
      boolean more = true;
      while (more && !Thread.currentThread().isInterrupted()) {
        more = processed.deleteSome(connection, worker, before);
      }
    } catch (SQLException e) {
      LOG.warn("Old processed messages were not deleted: {}", e.getMessage());
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
