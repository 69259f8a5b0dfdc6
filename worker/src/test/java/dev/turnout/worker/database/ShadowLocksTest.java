package dev.turnout.worker.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.connections.Database;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShadowLocksTest {
  @Test
  void aHandlerThatAlwaysLoadsClassesIsExcusedFiveTimesForEachThread() {
    ShadowLocks locks = new ShadowLocks(Database.Dialect.POSTGRESQL, Duration.ofSeconds(1), 2);

    assertThat(locks.excuses(Long.MAX_VALUE)).as("with no class loaded").isFalse();
    assertThat(IntStream.range(0, 100).filter(attempt -> locks.excuses(0))).hasSize(10);
  }
}
