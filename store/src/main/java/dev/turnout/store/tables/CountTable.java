package dev.turnout.store.tables;

import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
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

/** Exact message totals since the store was created. {@link EvidenceTable#append} adds to them. */
public record CountTable(StoreConnections connections) {
  /** One route's totals. */
  public record Totals(List<MessageCount> counts) {
    private static final Set<String> SENT_AGAIN =
        Set.of(Reason.RECLAIMED.label(), Reason.RESENT.label());

    /** Messages first routed to the side. Reclaims and resends are only in {@link #reasons}. */
    public long routed(Side side) {
      return counts.stream()
          .filter(
              count ->
                  !count.skipped() && count.side() == side && !SENT_AGAIN.contains(count.reason()))
          .mapToLong(MessageCount::messages)
          .sum();
    }

    /** Live messages by the label of the reason for their side. */
    public Map<String, Long> reasons() {
      return byReason(count -> count.side() != Side.SHADOW);
    }

    /** Copies that were not made, by cause. */
    public Map<String, Long> skipped() {
      return byReason(MessageCount::skipped);
    }

    private Map<String, Long> byReason(Predicate<MessageCount> wanted) {
      return counts.stream()
          .filter(wanted)
          .collect(
              Collectors.toMap(
                  MessageCount::reason, MessageCount::messages, Long::sum, TreeMap::new));
    }
  }

  private static final String ADD =
      """
      INSERT INTO counts (route, side, reason, skipped, messages, counted_at) VALUES (?, ?, ?, ?, ?, ?)
      ON CONFLICT (route, side, reason, skipped)
      DO UPDATE SET messages = counts.messages + excluded.messages, counted_at = excluded.counted_at
      """;

  public Totals of(String route) {
    return new Totals(
        connections.list("SELECT * FROM counts WHERE route = ?", CountTable::count, route));
  }

  /** When a side was last sent a message. Unlike the ledger, this is never sampled or expired. */
  public Optional<Instant> lastRouted(String route, Side side) {
    long at =
        connections.number(
            "SELECT max(counted_at) FROM counts WHERE route = ? AND side = ? AND NOT skipped",
            route,
            side);
    return at == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(at));
  }

  static void add(StoreStatements sql, String route, List<MessageCount> counts)
      throws SQLException {
    Instant now = sql.now();
    sql.batch(
        ADD,
        counts,
        c -> StoreStatements.values(route, c.side(), c.reason(), c.skipped(), c.messages(), now));
  }

  private static MessageCount count(ResultSet row) throws SQLException {
    return new MessageCount(
        StoreStatements.side(row),
        row.getString("reason"),
        row.getBoolean("skipped"),
        row.getLong("messages"));
  }
}
