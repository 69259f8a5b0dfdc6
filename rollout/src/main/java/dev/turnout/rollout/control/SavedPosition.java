package dev.turnout.rollout.control;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.ConsumerPosition;
import dev.turnout.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a copy of one side's consumer position in the store. A Kafka group that has been stopped
 * for days loses its offsets, and would then skip or repeat messages.
 */
final class SavedPosition {
  private final String route;
  private final String note;
  private final StoreSession session;
  private final Broker broker;
  private final Store store;
  private @Nullable String text;
  private boolean needless;

  SavedPosition(String route, String note, StoreSession session, Broker broker, Store store) {
    this.route = route;
    this.note = note;
    this.session = session;
    this.broker = broker;
    this.store = store;
  }

  /**
   * Restores what the broker has forgotten, and saves what it knows.
   *
   * @return why the queue's finished messages cannot be told from its waiting ones, or null
   */
  synchronized @Nullable String keep(QueueRef queue) {
    if (needless) {
      return null;
    }
    String stored = session.isConnected() ? store.notes().get(route, note).orElse(null) : null;
    ConsumerPosition now = broker.keepPosition(queue, stored != null ? stored : text).orElse(null);
    if (now == null) {
      needless = true;
      return null;
    }
    text = now.text();
    if (!text.equals(stored) && session.isConnected()) {
      store.notes().put(route, note, text);
    }
    return now.doubt();
  }
}
