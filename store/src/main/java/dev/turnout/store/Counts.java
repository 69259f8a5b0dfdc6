package dev.turnout.store;

import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Exact message totals since the store was created. {@link Evidence#append} adds to them. */
public final class Counts {
  /** One route's totals. */
  public record Totals(List<Count> counts) {
    private static final Set<String> SENT_AGAIN =
        Set.of(Reason.RECLAIMED.label(), Reason.RESENT.label());

    /** Messages first routed to the side. Reclaims and resends are only in {@link #reasons}. */
    public long routed(Side side) {
      return counts.stream()
          .filter(
              count ->
                  !count.skipped() && count.side() == side && !SENT_AGAIN.contains(count.reason()))
          .mapToLong(Count::messages)
          .sum();
    }

    /** Live messages by the label of the reason for their side. */
    public Map<String, Long> reasons() {
      return byReason(count -> count.side() != Side.SHADOW);
    }

    /** Copies that were not made, by cause. */
    public Map<String, Long> skipped() {
      return byReason(Count::skipped);
    }

    private Map<String, Long> byReason(Predicate<Count> wanted) {
      return counts.stream()
          .filter(wanted)
          .collect(Collectors.toMap(Count::reason, Count::messages, Long::sum, TreeMap::new));
    }
  }

  private static final String ADD =
      """
      INSERT INTO counts (route, side, reason, skipped, messages, counted_at) VALUES (?, ?, ?, ?, ?, ?)
      ON CONFLICT (route, side, reason, skipped)
      DO UPDATE SET messages = counts.messages + excluded.messages, counted_at = excluded.counted_at
      """;

  private final Connections connections;

  Counts(Connections connections) {
    this.connections = connections;
  }

  public Totals of(String route) {
    return new Totals(
        connections.read(
            sql -> sql.list("SELECT * FROM counts WHERE route = ?", Counts::count, route)));
  }

  /** When a side was last sent a message. Unlike the ledger, this is never sampled or expired. */
  public Optional<Instant> lastRouted(String route, Side side) {
    long at =
        connections.read(
            sql ->
                sql.number(
                    "SELECT max(counted_at) FROM counts WHERE route = ? AND side = ? AND NOT skipped",
                    route,
                    side));
    return at == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(at));
  }

  static void add(Sql sql, String route, List<Count> counts) throws SQLException {
    Instant now = sql.now();
    sql.batch(
        ADD, counts, c -> Sql.values(route, c.side(), c.reason(), c.skipped(), c.messages(), now));
  }

  private static Count count(ResultSet row) throws SQLException {
    return new Count(
        Sql.side(row), row.getString("reason"), row.getBoolean("skipped"), row.getLong("messages"));
  }
}
