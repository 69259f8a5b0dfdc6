package dev.turnout.rollout;

import dev.turnout.config.Split;
import dev.turnout.store.Change;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs this router's events at once, and adds them to the history when the store is reachable. */
final class Journal {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
  private static final int MOST_UNSTORED = 10_000;

  private final Store store;
  private final BlockingQueue<Change> unstored = new LinkedBlockingQueue<>(MOST_UNSTORED);

  Journal(Store store) {
    this.store = store;
  }

  /** Never blocks. When the buffer is full, the event is only logged. */
  void add(Pilot pilot, String cause, String text) {
    add(pilot, Duration.ZERO, cause, text);
  }

  void add(Pilot pilot, Duration ago, String cause, String text) {
    LOG.info("Route {}: {}", pilot.name(), text);
    Split split = pilot.verticle().course().split();
    boolean unused =
        unstored.offer(
            new Change(
                store.clock().instant().minus(ago),
                pilot.name(),
                split.share().value(),
                split.mirror().value(),
                cause,
                text,
                false));
  }

  synchronized void flush() {
    for (Change change = unstored.peek(); change != null; change = unstored.peek()) {
      store.history().add(change);
      unstored.remove();
    }
  }
}
