package dev.turnout.brokers.sql.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetterCounter.Arrivals;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowReader;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableCatalog;
import dev.turnout.brokers.sql.client.TableCatalog.Sequence;
import dev.turnout.messages.Message;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that were not there at the last reading, whatever has been deleted since.
 *
 * @param queues where to look; none for a table that holds only failures
 * @param movedIn whether rows, all of them one side's, can arrive under an old id
 */
public record NewRowCounter(
    SqlSession session, JobsTable table, List<String> queues, boolean movedIn) {
  private static final int REMEMBERED = 500;
  private static final int MOST_PER_READING = 100_000;
  private static final int MESSAGE_BYTES = 1024 * 1024;
  private static final Duration COMMIT_GRACE = Duration.ofMillis(200);

  public enum Owner {
    THIS_SIDE,
    ANOTHER,
    UNCLEAR
  }

  private record Fingerprint(long id, String text) {}

  public Arrivals since(@Nullable String cursor, Function<RowMessage, Owner> owner)
      throws SQLException {
    Sequence sequence = TableCatalog.sequence(session, table);
    if (cursor == null) {
      List<Fingerprint> newest =
          new ArrayList<>(fingerprints(Long.MIN_VALUE, "DESC", REMEMBERED + 1));
      Collections.reverse(newest);
      long old = newest.size() > REMEMBERED ? upTo(newest.get(0).id() - 1) : 0;
      return new Arrivals(0, null, List.of(), remember(0, old, sequence.last(), newest));
    }
    Cursor seen = Cursor.parse(cursor);
    long floor = Math.min(seen.floor(), sequence.last());
    List<Fingerprint> present = fingerprints(floor, "ASC", MOST_PER_READING);
    if (vanished(seen, sequence, present)) {
      // An insert that has its id and has not committed yet looks the same for a moment.
      LockSupport.parkNanos(COMMIT_GRACE.toNanos());
      present = fingerprints(floor, "ASC", MOST_PER_READING);
    }
    Tally tally = new Tally();
    long old = upTo(floor);
    tally.count = Math.max(0, old - seen.old());
    if (present.size() == MOST_PER_READING) {
      tally.doubt = "more rows arrived than one reading takes";
    } else if (floor < seen.floor()) {
      tally.doubt = "the table's ids started again";
    } else if (old < seen.old() || vanished(seen, sequence, present)) {
      tally.doubt = "rows were deleted between two readings, so some may not have been seen";
    }
    List<Long> fresh =
        present.stream()
            .filter(mark -> !seen.fingerprints().contains(mark.text()))
            .map(Fingerprint::id)
            .toList();
    if (!new RowReader(session, table)
        .visit(fresh, row -> tally.add(row.message(), owner.apply(row.message())))) {
      tally.doubt = "rows were deleted while they were being read";
    }
    long highest = present.isEmpty() ? 0 : present.get(present.size() - 1).id();
    String next = remember(floor, old, Math.max(sequence.last(), highest), present);
    return new Arrivals(tally.count, tally.doubt, tally.messages, next);
  }

  private static final class Tally {
    long count;
    long bytes;
    @Nullable String doubt;
    final List<Message> messages = new ArrayList<>();

    void add(RowMessage row, Owner whose) {
      if (whose == Owner.THIS_SIDE) {
        count++;
        bytes += row.sizeBytes();
        if (bytes <= MESSAGE_BYTES) {
          messages.add(row);
        }
      } else if (whose == Owner.UNCLEAR) {
        doubt = "some rows do not show which side failed; set `queue` under `dlq`";
      }
    }
  }

  /**
   * Whether rows may have been added and deleted between readings. In a table of failures only, a
   * missing id shows that. In a table shared with live jobs, the only sign is a known row's
   * deletion.
   */
  private boolean vanished(Cursor seen, Sequence sequence, List<Fingerprint> present) {
    if (queues.isEmpty()) {
      long found =
          present.stream()
              .filter(m -> m.id() > seen.sequence() && m.id() <= sequence.last())
              .count();
      return found < (sequence.last() - seen.sequence()) / sequence.step();
    }
    return sequence.last() != seen.sequence()
        && !present.stream()
            .map(Fingerprint::text)
            .collect(Collectors.toSet())
            .containsAll(seen.fingerprints());
  }

  /** Each row's id and a hash of its uuid or time, since emptying a table restarts its ids. */
  private List<Fingerprint> fingerprints(long above, String order, int limit) throws SQLException {
    String id = table.sql(ColumnRole.ID);
    String createdColumn =
        Stream.of("uuid", "failed_at")
            .flatMap(name -> table.find(name).stream())
            .map(table::sql)
            .findFirst()
            .orElse(table.has(ColumnRole.CREATED) ? table.sql(ColumnRole.CREATED) : id);
    SqlCondition where = table.inAnyOf(queues).and(id + " > ?", above);
    return session.query(
        "SELECT %s, %s FROM %s WHERE %s ORDER BY 1 %s LIMIT %s"
            .formatted(id, createdColumn, table.sql(), where.sql(), order, limit),
        where.arguments(),
        row -> {
          int hash = Objects.hashCode(row.getString(2)) & 0xffffff;
          long number = row.getLong(1);
          return new Fingerprint(
              number, Long.toString(number, 36) + "." + Integer.toString(hash, 36));
        });
  }

  private long upTo(long id) throws SQLException {
    return movedIn
        ? session.count(
            table,
            table.inQueue(queues.get(0), Map.of()).and(table.sql(ColumnRole.ID) + " <= ?", id))
        : 0;
  }

  private String remember(long floor, long old, long sequence, List<Fingerprint> present) {
    int forgotten = Math.max(0, present.size() - REMEMBERED);
    return new Cursor(
            forgotten == 0 ? floor : present.get(forgotten - 1).id(),
            movedIn ? old + forgotten : 0,
            sequence,
            present.stream().skip(forgotten).map(Fingerprint::text).collect(Collectors.toSet()))
        .text();
  }

  /**
   * Lists the newest rows, and not just the highest id, because ids commit out of order and a row
   * that is updated into a queue keeps its old id.
   *
   * @param floor rows with an id up to this are old
   * @param old how many such rows there are
   * @param sequence the last id that the table had given out
   * @param fingerprints identifies each row above the floor
   */
  private record Cursor(long floor, long old, long sequence, Set<String> fingerprints) {
    static Cursor parse(String cursor) {
      List<String> parts = List.of(cursor.split(" "));
      try {
        return new Cursor(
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
}
