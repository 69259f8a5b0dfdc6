package dev.turnout.brokers.sql;

import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LockedRowOrderTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void onAnOrderedRouteNoLaterRowOvertakesALockedOne(TestDatabase.Kind kind) throws SQLException {
    TestDatabase database = kind.create();
    TableFixture table = new TableFixture(database);
    table.insert(SOURCE.name(), IntStream.rangeClosed(1, 1100).mapToObj(n -> "job " + n).toList());
    TableSettings settings =
        new TableSettings(
            TableTestRoute.database(database.url()),
            TableTestRoute.topology(/* ordered= */ true),
            TableMapping.of("jobs"),
            Duration.ofMillis(20));

    try (Broker broker = settings.open();
        Source source = broker.source(SOURCE);
        Connection application = database.connect()) {
      application.setAutoCommit(false);
      TestDatabase.query(application, "SELECT id FROM jobs WHERE id = 1 FOR UPDATE");
      Batch batch = TableTestRoute.next(source);
      List<Send> sends =
          batch.messages().stream().map(message -> new Send(message, LEGACY)).toList();
      batch.send(sends.subList(0, 1)).join();
      batch.send(sends.subList(1, sends.size())).join();
      batch.settle().join();
      application.rollback();

      assertThat(table.take(LEGACY.name())).isEmpty();
      assertThat(TableTestRoute.bodies(TableTestRoute.next(source).messages()))
          .startsWith("job 1", "job 2");
      assertThat(table.take(SOURCE.name())).hasSize(1100);
    }
  }
}
