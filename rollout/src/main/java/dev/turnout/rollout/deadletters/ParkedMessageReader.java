package dev.turnout.rollout.deadletters;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.ParkedTable;
import dev.turnout.store.tables.StoredMessage;
import java.util.List;

/** The messages that were parked for one side, read like its dead letters. */
final class ParkedMessageReader implements DeadLetterReader {
  private static final String PREFIX = "parked-";

  private final ParkedTable parked;
  private final Broker broker;
  private final String route;
  private final Side side;
  private final ParkedTable.Extent extent;
  private long after;

  ParkedMessageReader(Store store, Broker broker, String route, Side side) {
    parked = store.parked();
    this.broker = broker;
    this.route = route;
    this.side = side;
    extent = parked.extent(route, side);
  }

  @Override
  public long size() {
    return extent.count();
  }

  @Override
  public List<DeadLetter> next() {
    while (after < extent.lastId()) {
      ParkedTable.Item item = parked.after(route, after).orElse(null);
      after = item == null ? Long.MAX_VALUE : item.message().id();
      if (item != null && item.side() == side && after <= extent.lastId()) {
        StoredMessage stored = item.message();
        Message message = broker.restore(stored.body(), stored.metadata());
        return List.of(new DeadLetter(PREFIX + after, message, stored.at(), item.reason(), 0));
      }
    }
    return List.of();
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    letters.forEach(
        letter -> parked.remove(Long.parseLong(letter.id().substring(PREFIX.length()))));
  }

  @Override
  public void close() {
    // It holds nothing open.
  }
}
