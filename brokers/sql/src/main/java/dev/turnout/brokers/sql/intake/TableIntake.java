package dev.turnout.brokers.sql.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Poller;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.brokers.sql.client.BisectingWriter;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.ReservationWatch;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.client.TableErrors;
import dev.turnout.brokers.sql.inspection.TableRouteCheck;
import dev.turnout.brokers.sql.routing.ShadowMarkRows;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's access to one queue in a jobs table. Its claims outlive a lost connection. */
public final class TableIntake implements Intake {
  private static final Logger LOG = LoggerFactory.getLogger(TableIntake.class);

  private static final SendResult BUSY = new SendResult.Unknown("the table is locked");
  private static final int RENEWALS_PER_LEASE = 3;

  private final TableSettings settings;
  private final WorkerSpec spec;
  private final Map<String, String> finished;
  private final TableConnection connection;
  private final Poller poller;
  private final Set<RowClaim> held = new LinkedHashSet<>();
  private Optional<String> markAtTake = Optional.empty();
  private boolean delays;
  private long nextRenewal = System.nanoTime();

  /**
   * @param finished the values that mark a finished row; none where it is deleted
   */
  public TableIntake(TableSettings settings, WorkerSpec spec, Map<String, String> finished) {
    this.settings = settings;
    this.spec = spec;
    this.finished = finished;
    connection = settings.connection(ConnectionPurpose.MOVING);
    poller = Poller.forWorker(settings.poll());
  }

  @Override
  public void open() {
    TableRouteCheck.forWorker(settings, connection, finished.keySet());
    delays =
        connection.onTable(
            (session, table) -> table.has(ColumnRole.ATTEMPTS) || table.has(ColumnRole.HEADERS));
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    return poller.take(
        this,
        wait,
        () -> {
          List<RowClaim> claims =
              connection.onTable((session, table) -> claimNext(session, table, most));
          held.addAll(claims);
          return claims;
        });
  }

  private List<RowClaim> claimNext(SqlSession session, JobsTable table, int most)
      throws SQLException {
    ReservationWatch.of(table, spec.queue().name()).look(session, table);
    // An idle worker must not keep taking SQLite's one write lock.
    if (poller.isIdle() && !rows(session, table).anyReady()) {
      return List.of();
    }
    int limit = Math.min(most, LockedRows.MOST_ROWS);
    try {
      return session.transaction(
          open -> {
            List<RowClaim> claims = rows(open, table).reserve(limit, spec.lease());
            // Read the mark here: waiting for another connection would use up the leases.
            if (!claims.isEmpty() && spec.dlq() != null) {
              markAtTake = findMark(open, table);
            }
            return claims;
          });
    } catch (SQLException e) {
      // Competing workers can deadlock. The loser has reserved nothing, and polls again.
      if (TableErrors.isContention(session.dialect(), e)) {
        return List.of();
      }
      throw e;
    }
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    return (taken.isEmpty() ? connection.onTable(this::findMark) : markAtTake).orElse(null);
  }

  private Optional<String> findMark(SqlSession session, JobsTable table) throws SQLException {
    return new ShadowMarkRows(session, table).find(spec.queue().name());
  }

  @Override
  public void keepAlive() {
    long start = System.nanoTime();
    if (start - nextRenewal < 0) {
      return;
    }
    held.removeIf(RowClaim::isLost);
    if (!held.isEmpty()) {
      renew();
    }
    nextRenewal = start + spec.lease().toNanos() / RENEWALS_PER_LEASE;
  }

  private void renew() {
    Set<RowClaim> ours = new HashSet<>();
    RowClaim.Lease lease =
        connection.inTransaction(
            (session, table) -> {
              RowReservations rows = rows(session, table);
              ours.addAll(rows.stillOurs(held));
              return rows.renew(List.copyOf(ours), spec.lease());
            });
    held.stream().filter(claim -> !ours.contains(claim)).forEach(RowClaim::lose);
    ours.forEach(claim -> claim.extend(lease));
    held.retainAll(ours);
  }

  @Override
  public boolean supportsDelayedRetry() {
    return delays;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    List<Settlement> later = new ArrayList<>();
    List<Settlement> pending =
        settlements.stream().filter(one -> held.contains(claim(one))).toList();
    // A column that is too narrow for the marks, or that takes only JSON, rejects the first try.
    for (boolean withMarks : List.of(true, false)) {
      List<SendResult> results = write(pending, withMarks);
      List<Settlement> rejected = new ArrayList<>();
      for (int i = 0; i < pending.size(); i++) {
        Settlement one = pending.get(i);
        if (results.get(i).equals(SendResult.CONFIRMED)) {
          held.remove(claim(one));
        } else if (withMarks && one instanceof Settlement.Bury && !results.get(i).equals(BUSY)) {
          rejected.add(one);
        } else {
          later.add(one);
        }
      }
      pending = rejected;
    }
    return later;
  }

  private List<SendResult> write(List<Settlement> settlements, boolean withMarks) {
    if (settlements.isEmpty()) {
      return List.of();
    }
    try {
      return connection.onTable(
          (session, table) ->
              new BisectingWriter<Settlement>(
                      session, some -> apply(rows(session, table), some, withMarks), BUSY)
                  .all(settlements, one -> one.getClass().getSimpleName()));
    } catch (BrokerException e) {
      // If the retries were committed, another worker may take those rows before our lease ends.
      settlements.stream()
          .filter(Settlement.Retry.class::isInstance)
          .map(TableIntake::claim)
          .forEach(RowClaim::lose);
      held.removeIf(RowClaim::isLost);
      throw e;
    }
  }

  private List<SendResult> apply(RowReservations rows, List<Settlement> some, boolean withMarks)
      throws SQLException {
    Set<RowClaim> ours =
        new HashSet<>(rows.stillOurs(some.stream().map(TableIntake::claim).toList()));
    List<RowClaim> done = new ArrayList<>();
    List<LockedRows.Change> changes = new ArrayList<>();
    for (Settlement one : some) {
      RowClaim claim = claim(one);
      if (!ours.remove(claim)) {
        continue;
      }
      if (one instanceof Settlement.Retry retry) {
        changes.add(rows.retry(claim, retry.delay()));
      } else if (one instanceof Settlement.Bury bury) {
        changes.add(rows.bury(claim, requireNonNull(spec.dlq()).name(), bury.marks(), withMarks));
      } else {
        done.add(claim);
      }
    }
    rows.apply(changes);
    rows.finish(done, finished);
    return Collections.nCopies(some.size(), SendResult.CONFIRMED);
  }

  private static RowClaim claim(Settlement settlement) {
    return (RowClaim) settlement.claim();
  }

  private RowReservations rows(SqlSession session, JobsTable table) {
    return new RowReservations(session, table, spec.queue().name(), Instant.now());
  }

  @Override
  public void close() {
    try (connection) {
      if (!held.isEmpty()) {
        connection.inTransaction(this::giveBack);
      }
    } catch (BrokerException e) {
      LOG.warn("{} Unfinished jobs stay reserved until their lease ends.", e.getMessage());
    } finally {
      held.forEach(RowClaim::lose);
      held.clear();
    }
  }

  private boolean giveBack(SqlSession session, JobsTable table) throws SQLException {
    RowReservations rows = rows(session, table);
    rows.giveBack(rows.stillOurs(held));
    return true;
  }
}
