package dev.turnout.store.tables;

import dev.turnout.messages.Side;
import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Records which dead letters were replayed from a queue that cannot delete them, as on Kafka. */
public record ReplayedTable(StoreConnections connections) {

  public void add(String route, Side side, List<String> letters) {
    connections.write(
        sql ->
            sql.batch(
                "INSERT INTO replayed (route, side, letter) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                letters,
                letter -> StoreStatements.values(route, side, letter)));
  }

  /** Returns which of these dead letters were replayed. Pass a few thousand at most. */
  public Set<String> among(String route, Side side, List<String> letters) {
    if (letters.isEmpty()) {
      return Set.of();
    }
    String select =
        "SELECT letter FROM replayed WHERE route = ? AND side = ? AND letter IN (%s)"
            .formatted(String.join(",", Collections.nCopies(letters.size(), "?")));
    Object[] values = Stream.concat(Stream.of(route, side), letters.stream()).toArray();
    return Set.copyOf(connections.list(select, row -> row.getString(1), values));
  }
}
