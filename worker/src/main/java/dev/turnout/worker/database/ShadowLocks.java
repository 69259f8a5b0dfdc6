package dev.turnout.worker.database;

import dev.turnout.capture.CaptureLimits;
import dev.turnout.capture.Sql;
import dev.turnout.connections.Database;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps a shadow's transactions from holding up live jobs. The worker ends one that has held locks
 * for {@link #limit}, and the server does so too, should the worker be frozen. Thread-safe.
 */
public final class ShadowLocks {
  private static final Duration SPARE_WAIT = Duration.ofSeconds(5);

  /** A warm JVM still loads a class now and then. */
  private static final int COLD_CLASSES = 20;

  private static final int COLD_TIMEOUTS_PER_THREAD = 5;

  private final Database.Dialect dialect;
  private final Duration limit;
  private final int concurrency;
  private final TurnTaking turns;
  private final AtomicInteger coldTimeouts = new AtomicInteger();

  /** {@code allowed} includes the time that it takes to end the session. */
  public ShadowLocks(Database.Dialect dialect, Duration allowed, int concurrency) {
    this.dialect = dialect;
    this.concurrency = concurrency;
    limit = allowed.multipliedBy(CaptureLimits.LOCK_MILLIS).dividedBy(1000);
    turns = new TurnTaking(dialect == Database.Dialect.POSTGRESQL, concurrency, System::nanoTime);
  }

  public Duration limit() {
    return limit;
  }

  /** For a new connection. On MySQL any wait could make a live job the victim of a deadlock. */
  public void prepare(Connection connection) throws SQLException {
    if (dialect == Database.Dialect.MYSQL) {
      new Sql(connection)
          .execute(
              "SET @turnout_lock_ms = %d, SESSION innodb_lock_wait_timeout = 0 /*M! , SESSION idle_write_transaction_timeout = %d */"
                  .formatted(limit.toMillis(), (limit.toMillis() + 999) / 1000));
    }
  }

  /** For a transaction that is about to take locks. Behind a pooler, no setting may outlast it. */
  void beforeLocking(Connection connection) throws SQLException {
    if (dialect == Database.Dialect.POSTGRESQL) {
      new Sql(connection)
          .execute(
              "SELECT set_config('turnout.lock_ms', '%1$d', true), set_config('idle_in_transaction_session_timeout', '%1$d', true), set_config('lock_timeout', '%2$d', true)"
                  .formatted(limit.toMillis(), CaptureLimits.LOCK_WAIT_MILLIS));
    }
  }

  /**
   * For a PostgreSQL transaction that has read a recording and now waits for its turn. Should the
   * worker freeze, it must not keep an install waiting, or old rows from being vacuumed.
   */
  void beforeWaiting(Connection connection) throws SQLException {
    new Sql(connection)
        .execute(
            "SELECT set_config('turnout.lock_ms', '%d', true), set_config('idle_in_transaction_session_timeout', '%d', true)"
                .formatted(
                    limit.toMillis(),
                    Math.min(
                        Integer.MAX_VALUE,
                        limit.multipliedBy(concurrency).plus(SPARE_WAIT).toMillis())));
  }

  public static long loadedClasses() {
    return ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
  }

  /**
   * Whether to put an attempt's lock timeout down to a cold JVM, as when a framework runs its first
   * query. Each held up live jobs, so a handler that keeps making classes is not excused for ever.
   *
   * @param loadedBefore {@link #loadedClasses} when the attempt took its first lock
   */
  public boolean excuses(long loadedBefore) {
    return loadedClasses() - loadedBefore > COLD_CLASSES
        && coldTimeouts.incrementAndGet() <= COLD_TIMEOUTS_PER_THREAD * concurrency;
  }

  /** Waits until a rewind may begin. */
  public TurnTaking.Turn awaitTurn() throws InterruptedException {
    return turns.await();
  }
}
