package dev.turnout.store.tables;

import dev.turnout.messages.Side;
import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import dev.turnout.store.blocks.Block;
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
public record ReadingTable(StoreConnections connections) {
  private static final int PAGE = 50_000;
  private static final String SELECT =
      "SELECT read_at, messages, age_ms, since_at, doubt, attended FROM readings WHERE route = ? AND side = ? AND subject = ? ";

  public void add(String route, List<SideReading> readings) {
    connections.write(sql -> insert(sql, route, readings));
  }

  /** Stores a reading and the dead letters that it saw, unless another process counted them. */
  public void add(
      String route, SideReading reading, List<Block> deadLetters, CursorTable.Move cursor) {
    connections.write(
        sql -> {
          if (CursorTable.move(sql, route, cursor)) {
            insert(sql, route, List.of(reading));
            new EvidenceTable(connections).insert(sql, route, deadLetters);
          }
        });
  }

  /** Oldest first, and read a page at a time. */
  public Iterable<SideReading> since(
      String route, Side side, SideReading.Subject subject, Instant from) {
    IntFunction<List<SideReading>> page =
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

  public Optional<SideReading> latest(String route, Side side, SideReading.Subject subject) {
    return select(route, side, subject, "ORDER BY read_at DESC LIMIT 1").stream().findFirst();
  }

  private List<SideReading> select(
      String route, Side side, SideReading.Subject subject, String rest, Object... more) {
    Object[] values =
        Stream.concat(Stream.of(route, side, subject.name()), Stream.of(more)).toArray();
    return connections.list(SELECT + rest, row -> reading(side, subject, row), values);
  }

  private static void insert(StoreStatements sql, String route, List<SideReading> readings)
      throws SQLException {
    sql.batch(
        "INSERT INTO readings (route, side, subject, read_at, messages, age_ms, since_at, doubt, attended) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        readings,
        r ->
            StoreStatements.values(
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

  private static SideReading reading(Side side, SideReading.Subject subject, ResultSet row)
      throws SQLException {
    Long age = StoreStatements.nullableLong(row, "age_ms");
    Long since = StoreStatements.nullableLong(row, "since_at");
    return new SideReading(
        side,
        subject,
        StoreStatements.instant(row, "read_at"),
        StoreStatements.nullableLong(row, "messages"),
        age == null ? null : Duration.ofMillis(age),
        since == null ? null : Instant.ofEpochMilli(since),
        row.getString("doubt"),
        row.getBoolean("attended"));
  }
}
