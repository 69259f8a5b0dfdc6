package dev.turnout.rollout.control;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.ConsumerPosition;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.NoteTable;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a copy of one side's consumer position in the store. A Kafka group that has been stopped
 * for days loses its offsets, and would then skip or repeat messages.
 */
final class SavedPosition {
  private final RouteContext context;
  private final Side side;
  private final String note;
  private @Nullable String text;
  private boolean needless;

  SavedPosition(RouteContext context, Side side, String note) {
    this.context = context;
    this.side = side;
    this.note = note;
  }

  /**
   * Restores what the broker has forgotten, and saves what it knows.
   *
   * @return why the queue's finished messages cannot be told from its waiting ones, or null
   */
  synchronized @Nullable String keep() {
    if (needless) {
      return null;
    }
    String route = context.route().name();
    QueueRef queue = requireNonNull(context.route().topology().queue(side));
    NoteTable notes = context.store().notes();
    String stored = context.session().isConnected() ? notes.get(route, note).orElse(null) : null;
    ConsumerPosition now =
        context.broker().keepPosition(queue, stored != null ? stored : text).orElse(null);
    if (now == null) {
      needless = true;
      return null;
    }
    text = now.text();
    if (!text.equals(stored) && context.session().isConnected()) {
      notes.put(route, note, text);
    }
    return now.doubt();
  }
}
