package dev.turnout.brokers.sql;

import static dev.turnout.brokers.sql.TableTestRoute.CANDIDATE;
import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static dev.turnout.brokers.sql.TableTestRoute.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StuckUpdateTest {
  @Test
  void aQueueThatHangsIsRefusedAndLeavesNoRowLocked() {
    // Side by side, since each only waits.
    CompletableFuture<Void> postgres =
        CompletableFuture.runAsync(
            () ->
                hang(
                    TestDatabase.Kind.POSTGRESQL,
                    "CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN NEW; END'",
                    "CREATE TRIGGER hang BEFORE UPDATE ON jobs FOR EACH ROW WHEN (NEW.queue = 'orders.candidate') EXECUTE FUNCTION hang()"));
    hang(
        TestDatabase.Kind.MARIADB,
        "CREATE TRIGGER hang BEFORE UPDATE ON jobs FOR EACH ROW SET @slept = IF(NEW.queue = 'orders.candidate', SLEEP(60), 0)");
    postgres.join();
  }

  @Test
  void anInsertThatLosesADeadlockStoresNothing() throws SQLException {
    TestDatabase database = TestDatabase.Kind.MARIADB.create();
    Schemas.laravelJobs(database);
    database.execute("CREATE TABLE gate (id INT PRIMARY KEY)");
    database.execute(
        "CREATE TRIGGER gate BEFORE INSERT ON jobs FOR EACH ROW"
            + " IF NEW.payload = 'b' THEN DELETE FROM gate WHERE id = 1; END IF");
    try (Connection other = database.connect();
        Broker broker = TableTestRoute.open(database, "jobs");
        Sink sink = broker.liveSink(LEGACY)) {
      other.setAutoCommit(false);
      // The transaction that has written less is the one to be undone.
      TestDatabase.query(
          other,
          "INSERT INTO gate WITH RECURSIVE s(n) AS (SELECT 1 UNION SELECT n + 1 FROM s WHERE n < 100) SELECT n FROM s");
      List<Message> messages = Stream.of("a", "b", "c").<Message>map(PlainMessage::of).toList();
      var sent = CompletableFuture.supplyAsync(() -> sink.send(messages).join());
      String waiting =
          "SELECT id FROM information_schema.processlist WHERE info LIKE 'DELETE FROM gate%'";
      Waits.forThat("the insert waits")
          .until(() -> sent.isDone() || !database.query(waiting).isEmpty());
      TestDatabase.query(other, "SELECT id FROM jobs FOR UPDATE");
      other.rollback();

      assertThat(sent.join()).hasOnlyElementsOfType(SendResult.Refused.class);
      assertThat(database.column("SELECT payload FROM jobs")).isEmpty();
    }
  }

  private static void hang(TestDatabase.Kind kind, String... trigger) {
    TestDatabase database = kind.create();
    new TableFixture(database).insert("orders", List.of("new", "old"));
    Stream.of(trigger).forEach(database::execute);
    try (Broker broker = TableTestRoute.open(database, "jobs");
        Source source = broker.source(SOURCE)) {
      Batch batch = next(source);
      Message stuck = batch.messages().get(0);

      assertThat(
              batch
                  .send(
                      List.of(
                          new Send(stuck, CANDIDATE), new Send(batch.messages().get(1), LEGACY)))
                  .join())
          .containsExactly(
              new SendResult.Refused("the table did not take it in time"),
              new SendResult.Confirmed("2"));
      assertThat(batch.send(List.of(new Send(stuck, LEGACY))).join())
          .containsExactly(new SendResult.Confirmed("1"));
    }
  }
}
