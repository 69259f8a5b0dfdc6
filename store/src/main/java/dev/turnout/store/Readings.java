package dev.turnout.store;

import dev.turnout.messages.Side;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The stored readings of each side's queue, dead letters and outcome files. */
public final class Readings {
  private static final int PAGE = 50_000;
  private static final String SELECT =
      "SELECT read_at, messages, age_ms, since_at, doubt, attended FROM readings WHERE route = ? AND side = ? AND subject = ? ";

  private final Connections connections;

  Readings(Connections connections) {
    this.connections = connections;
  }

  public void add(String route, List<Reading> readings) {
    connections.write(sql -> insert(sql, route, readings));
  }

  /** Stores a reading and the dead letters that it saw, unless another process counted them. */
  public void add(String route, Reading reading, List<Block> deadLetters, Cursors.Move cursor) {
    connections.write(
        sql -> {
          if (Cursors.move(sql, route, cursor)) {
            insert(sql, route, List.of(reading));
            Evidence.insert(sql, route, deadLetters);
          }
        });
  }

  /** Oldest first, and read a page at a time. */
  public Iterable<Reading> since(String route, Side side, Reading.Subject subject, Instant from) {
    IntFunction<List<Reading>> page =
        number ->
            select(
                route,
                side,
                subject,
                "AND read_at >= ? ORDER BY read_at, id LIMIT ? OFFSET ?",
                from,
                PAGE,
                (long) number * PAGE);
    return () ->
        IntStream.iterate(0, number -> number + 1)
            .mapToObj(page)
            .takeWhile(found -> !found.isEmpty())
            .flatMap(List::stream)
            .iterator();
  }

  public Optional<Reading> latest(String route, Side side, Reading.Subject subject) {
    return select(route, side, subject, "ORDER BY read_at DESC LIMIT 1").stream().findFirst();
  }

  private List<Reading> select(
      String route, Side side, Reading.Subject subject, String rest, Object... more) {
    Object[] values =
        Stream.concat(Stream.of(route, side, subject.name()), Stream.of(more)).toArray();
    return connections.read(
        sql -> sql.list(SELECT + rest, row -> reading(side, subject, row), values));
  }

  private static void insert(Sql sql, String route, List<Reading> readings) throws SQLException {
    sql.batch(
        "INSERT INTO readings (route, side, subject, read_at, messages, age_ms, since_at, doubt, attended) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        readings,
        r ->
            Sql.values(
                route,
                r.side(),
                r.subject().name(),
                r.at(),
                r.count(),
                r.age() == null ? null : r.age().toMillis(),
                r.since(),
                r.doubt(),
                r.attended()));
  }

  private static Reading reading(Side side, Reading.Subject subject, ResultSet row)
      throws SQLException {
    Long age = Sql.nullableLong(row, "age_ms");
    Long since = Sql.nullableLong(row, "since_at");
    return new Reading(
        side,
        subject,
        Sql.instant(row, "read_at"),
        Sql.nullableLong(row, "messages"),
        age == null ? null : Duration.ofMillis(age),
        since == null ? null : Instant.ofEpochMilli(since),
        row.getString("doubt"),
        row.getBoolean("attended"));
  }
}
