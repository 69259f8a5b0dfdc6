package dev.turnout.rollout.control;

import dev.turnout.common.LoggedRoute;
import dev.turnout.config.Split;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HistoryEntry;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs this router's events at once, and adds them to the history when the store is reachable. */
public final class HistoryWriter {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryWriter.class);
  private static final int MOST_UNSTORED = 10_000;

  private final Store store;
  private final BlockingQueue<HistoryEntry> unstored = new LinkedBlockingQueue<>(MOST_UNSTORED);

  public HistoryWriter(Store store) {
    this.store = store;
  }

  /** Never blocks. When the buffer is full, the event is only logged. */
  public void add(RouteController controller, String cause, String text) {
    add(controller, Duration.ZERO, cause, text);
  }

  void add(RouteController controller, Duration ago, String cause, String text) {
    LOG.info("Route {}: {}", new LoggedRoute(controller.name()), text);
    Split split = controller.verticle().directive().split();
    boolean unused =
        unstored.offer(
            new HistoryEntry(
                store.clock().instant().minus(ago),
                controller.name(),
                split.share().value(),
                split.mirror().value(),
                cause,
                text,
                false));
  }

  public synchronized void flush() {
    for (HistoryEntry change = unstored.peek(); change != null; change = unstored.peek()) {
      store.history().add(change);
      unstored.remove();
    }
  }
}
