package dev.turnout.store.tables;

import dev.turnout.messages.Side;
import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreException;
import dev.turnout.store.StoreStatements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The routers' heartbeats, one row per router and route, and each route's lease. All times are by
 * the store's clock, so replicas need not agree on the time. A killed router's rows stay.
 */
public record HeartbeatTable(StoreConnections connections) {
  /**
   * @param silence how long ago it was stored
   * @param shareAge how long ago that router first reported this share from its file
   */
  public record StoredHeartbeat(Heartbeat beat, Duration silence, Duration shareAge) {}

  private static final String UPSERT =
      """
      INSERT INTO heartbeats (router, route, share, effective_share, mirror, state, problem,
        breakers, paused_for, ledger_until, share_at, beat_at)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (route, router) DO UPDATE SET share = excluded.share,
        effective_share = excluded.effective_share, mirror = excluded.mirror,
        state = excluded.state, problem = excluded.problem, breakers = excluded.breakers,
        paused_for = excluded.paused_for, beat_at = excluded.beat_at,
        ledger_until = excluded.ledger_until,
        share_at = CASE WHEN heartbeats.share = excluded.share
          THEN heartbeats.share_at ELSE excluded.share_at END
      """;

  private static final String LEASE =
      """
      INSERT INTO leases (route, router, ends_at) VALUES (?, ?, ?)
      ON CONFLICT (route) DO UPDATE SET router = excluded.router, ends_at = excluded.ends_at
      WHERE leases.router = excluded.router OR leases.ends_at <= ?
      """;

  /** A router that sends no heartbeat for longer, while the store is up, counts as stopped. */
  private static final Duration PRESUMED_ROUTING = Duration.ofMinutes(1);

  /** After an outage of the store, every running router sends a heartbeat within this time. */
  private static final Duration BACK_WITHIN = Duration.ofSeconds(6);

  /** Finds the slowest ledger. The last two conditions cover a recent and an ongoing outage. */
  private static final String LEDGERS =
      """
      SELECT ledger_until, beat_at FROM heartbeats, clock
      WHERE route = ? AND ledger_until IS NOT NULL AND (beat_at >= ?
        OR (silent_until >= ? AND beat_at >= silent_from - ?)
        OR (mark_at > 0 AND beat_at >= mark_at - ?))
      ORDER BY ledger_until LIMIT 1
      """;

  private record LedgerProgress(Instant storedUntil, boolean overdue) {}

  /**
   * Stores one router's heartbeats, and takes or renews each route's lease where it can. A lease
   * duration of zero releases them.
   *
   * @param ledgerStoredUntil by route, for {@link #ledgerStoredUntil}. A router leaves out a route
   *     once it has stopped and stored what it could
   * @param mayTakeOver whether it may take another router's expired lease. This is asked after the
   *     clock is read, since the store may have hung until then
   * @return the routes whose lease it holds
   */
  public Set<String> beat(
      List<Heartbeat> beats,
      Map<String, Instant> ledgerStoredUntil,
      Duration lease,
      BooleanSupplier mayTakeOver) {
    // All routers lock the leases in the same order, or two could deadlock.
    List<Heartbeat> sorted = beats.stream().sorted(Comparator.comparing(Heartbeat::route)).toList();
    return connections.transaction(
        sql -> {
          Instant now = sql.now();
          Instant endedBy = mayTakeOver.getAsBoolean() ? now : Instant.EPOCH;
          sql.batch(UPSERT, sorted, beat -> values(beat, ledgerStoredUntil.get(beat.route()), now));
          Set<String> held = new HashSet<>();
          for (Heartbeat beat : sorted) {
            if (sql.update(LEASE, beat.route(), beat.router(), now.plus(lease), endedBy) == 1) {
              held.add(beat.route());
            }
          }
          return held;
        });
  }

  /** Stores the heartbeats of a router that has no ledger entries left to store. */
  public Set<String> beat(List<Heartbeat> beats, Duration lease, BooleanSupplier mayTakeOver) {
    return beat(beats, Map.of(), lease, mayTakeOver);
  }

  /**
   * The time up to which the stored ledger has every message that a consumer of the route can have
   * seen. It trails by a second or two while all is well, also on an idle route. Empty when no
   * router may still be routing: each has stopped, or has been silent for a minute while the store
   * took writes.
   */
  public Optional<Instant> ledgerStoredUntil(String route) {
    Optional<LedgerProgress> slowest = slowestLedger(route);
    if (slowest.filter(LedgerProgress::overdue).isPresent() && takesWrites()) {
      slowest = slowestLedger(route);
    }
    return slowest.map(LedgerProgress::storedUntil);
  }

  private Optional<LedgerProgress> slowestLedger(String route) {
    return connections.read(
        sql -> {
          Instant now = sql.now();
          Instant recent = now.minus(PRESUMED_ROUTING);
          long presumed = PRESUMED_ROUTING.toMillis();
          return sql.first(
              LEDGERS,
              row ->
                  new LedgerProgress(
                      StoreStatements.instant(row, "ledger_until"),
                      StoreStatements.instant(row, "beat_at").isBefore(recent)),
              route,
              recent,
              now.minus(BACK_WITHIN),
              presumed,
              presumed);
        });
  }

  /** Tries a write, to tell a dead router from a locked store. It also updates the clock's mark. */
  private boolean takesWrites() {
    try {
      return connections.transaction(sql -> true);
    } catch (StoreException stillOut) {
      return false;
    }
  }

  /** The heartbeats of all routes that are no older than this, newest first. */
  public List<StoredHeartbeat> within(Duration age) {
    return connections.read(
        sql -> {
          Instant now = sql.now();
          return sql.list(
              "SELECT * FROM heartbeats WHERE beat_at >= ? ORDER BY beat_at DESC",
              row -> storedHeartbeat(row, now),
              now.minus(age));
        });
  }

  private static @Nullable Object[] values(
      Heartbeat beat, @Nullable Instant ledgerUntil, Instant now) {
    return StoreStatements.values(
        beat.router(),
        beat.route(),
        beat.share(),
        beat.effectiveShare(),
        beat.mirror(),
        beat.state(),
        beat.problem(),
        beat.breakers().entrySet().stream()
            .map(breaker -> breaker.getKey() + "=" + breaker.getValue())
            .collect(Collectors.joining(" ")),
        beat.pausedFor(),
        // A time taken before the store first answered is by the machine's clock, and may be ahead.
        ledgerUntil != null && ledgerUntil.isAfter(now) ? now : ledgerUntil,
        now,
        now);
  }

  private static StoredHeartbeat storedHeartbeat(ResultSet row, Instant now) throws SQLException {
    Map<Side, String> breakers = new EnumMap<>(Side.class);
    for (String pair : row.getString("breakers").split(" ")) {
      String[] parts = pair.split("=");
      if (parts.length == 2) {
        breakers.put(Side.valueOf(parts[0]), parts[1]);
      }
    }
    Long pausedFor = StoreStatements.nullableLong(row, "paused_for");
    return new StoredHeartbeat(
        new Heartbeat(
            row.getString("router"),
            row.getString("route"),
            StoreStatements.decimal(row, "share"),
            StoreStatements.decimal(row, "effective_share"),
            StoreStatements.decimal(row, "mirror"),
            row.getString("state"),
            row.getString("problem"),
            breakers,
            pausedFor == null ? null : Instant.ofEpochMilli(pausedFor)),
        Duration.between(StoreStatements.instant(row, "beat_at"), now),
        Duration.between(StoreStatements.instant(row, "share_at"), now));
  }
}
