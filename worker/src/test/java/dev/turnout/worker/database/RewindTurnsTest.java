package dev.turnout.worker.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.capture.Sql;
import dev.turnout.connections.Database;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

class RewindTurnsTest {
  private final AtomicLong clock = new AtomicLong();
  private final RewindTurns turns = new RewindTurns(4, clock::get);

  @Test
  void rewindsThatConflictWheneverTheyAreTogetherTryThatEverLater() {
    assertThat(secondsTogether(0, 10, second -> !turns.areAlone())).isEqualTo(2);
    assertThat(secondsTogether(10, 330, second -> !turns.areAlone())).isEqualTo(10);
  }

  @Test
  void aConflictWithALiveJobNowAndThenDoesNotKeepThemAlone() {
    secondsTogether(0, 11, second -> true);

    assertThat(secondsTogether(11, 311, second -> second % 30 == 0)).isGreaterThan(240);
  }

  @Test
  void postgresqlEndsATransactionThatWaitsForLongerThanAllTurnsTake() throws SQLException {
    try (Connection connection = TestDatabase.Kind.POSTGRESQL.create().connect()) {
      connection.setAutoCommit(false);
      try (JobTransaction transaction =
          new JobTransaction(connection, Database.Dialect.POSTGRESQL, null, unused -> {})) {
        transaction.limitLocks(
            new ShadowLocks(Database.Dialect.POSTGRESQL, Duration.ofSeconds(1), 5), () -> {});
        transaction.beforeRewind();

        assertThat(new Sql(connection).text("SHOW idle_in_transaction_session_timeout"))
            .isEqualTo("9s");
      }
    }
  }

  private int secondsTogether(int from, int to, IntPredicate conflicts) {
    int together = 0;
    for (int second = from; second < to; second++) {
      clock.set(TimeUnit.SECONDS.toNanos(second));
      together += turns.areAlone() ? 0 : 1;
      if (conflicts.test(second)) {
        turns.conflicted();
      }
    }
    return together;
  }
}
