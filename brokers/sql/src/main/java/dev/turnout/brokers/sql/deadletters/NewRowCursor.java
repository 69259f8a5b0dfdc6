package dev.turnout.brokers.sql.deadletters;

import dev.turnout.brokers.BrokerException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The cursor of {@link NewRowCounter}. It lists the newest rows, and not just the highest id,
 * because ids commit out of order and a row that is updated into a queue keeps its old id.
 *
 * @param floor rows with an id up to this are old
 * @param old how many such rows there are
 * @param sequence the last id that the table had given out
 * @param fingerprints identifies each row above the floor
 */
record NewRowCursor(long floor, long old, long sequence, Set<String> fingerprints) {
  static NewRowCursor parse(String cursor) {
    List<String> parts = List.of(cursor.split(" "));
    try {
      return new NewRowCursor(
          Long.parseLong(parts.get(0)),
          Long.parseLong(parts.get(1)),
          Long.parseLong(parts.get(2)),
          new HashSet<>(parts.subList(3, parts.size())));
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new BrokerException("The stored position is not one in a table of dead letters.", e);
    }
  }

  String text() {
    String rows = String.join(" ", new TreeSet<>(fingerprints));
    return (floor + " " + old + " " + sequence + " " + rows).strip();
  }
}
