package dev.turnout.app.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The settings of docs/formats.md, on jobs that a real Laravel application dispatched. */
class ExplainJobsTest {
  @Test
  void jobsThatNeedLaravelStayThereUnlessTheyAreUnpinned() throws IOException {
    TestDatabase database = TestDatabase.Kind.SQLITE.create();
    FrameworkApp.laravel(database).run("demo:sample", "unique", "chain", "model");
    List<String> payloads = database.column("SELECT payload FROM jobs ORDER BY id");
    Turnout turnout =
        new Turnout()
            .configure(
                """
                routes:
                  orders:
                    broker: sqlite:jobs.db
                    format: laravel
                    source: orders
                    legacy: orders.legacy
                    candidate: orders.candidate
                    share: 100
                    mirror: 100
                    key:
                      App\\Jobs\\SyncOrder: [orderId, order.id]
                      default: orderId
                    unpin: ['App\\Jobs\\ShipOrder']
                    job_shares:
                      App\\Jobs\\SyncOrder: 0
                """);

    assertThat(explain(turnout, payloads.get(0)))
        .startsWith("legacy: it is unique")
        .contains("`unpin`");
    assertThat(explain(turnout, payloads.get(1)))
        .startsWith("candidate, and a copy to the shadow: ")
        .contains("1011");
    assertThat(explain(turnout, payloads.get(2)))
        .startsWith("legacy, and a copy to the shadow: ")
        .contains("501");
  }

  private static String explain(Turnout turnout, String payload) throws IOException {
    Files.writeString(turnout.folder().resolve("job.json"), payload + "\n");
    return turnout.command("explain", "orders", "--body", "job.json").assertExit(0).out();
  }
}
