package dev.turnout.app.dashboard;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class DashboardTest {
  private interface Setting {
    void follow(RouteJourney journey) throws Exception;
  }

  /** Each mostly waits for its routers' timers, so both run at once. */
  @TestFactory
  List<DynamicTest> showsEveryState() {
    return List.of(
        started("on SQLite", RouteJourney::onSqlite),
        started(
            "on PostgreSQL with a replica, behind TLS and a prefix",
            RouteJourney::onPostgresWithAReplicaBehindTlsAndAPrefix));
  }

  private static DynamicTest started(String name, Setting setting) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              try (RouteJourney journey = new RouteJourney()) {
                setting.follow(journey);
              }
              return true;
            });
    new Thread(task, name).start();
    return DynamicTest.dynamicTest(
        name,
        () -> {
          try {
            task.get();
          } catch (ExecutionException e) {
            // The quick run skips a test by an exception, which must reach JUnit as it is.
            throw requireNonNull(e.getCause());
          }
        });
  }
}
