package dev.turnout.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.testkit.TestMessage;
import java.io.ByteArrayInputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A router with too little heap for the comparisons that it makes. */
class EvidenceMemoryTest extends OnJobsTable {
  private static final String NO_ROOM = "did not fit in memory";

  @Test
  void aReportThatDoesNotFitIsInconclusiveAndRoutingGoesOn() {
    start();

    turnout.router().awaitThat("it says so", () -> turnout.get("/report").body().contains(NO_ROOM));

    assertRoutes();
  }

  @Test
  void aCheckOfTheTablesThatDoesNotFitIsInconclusiveAndRoutingGoesOn() {
    String rows = "{database: '%s', table: jobs}".formatted(broker.database().url());
    start("abort: {every: 1s}", "rows: {jobs: {legacy: " + rows + ", key: id}}");

    turnout.router().awaitThat("it says so", () -> command("status").out().contains(NO_ROOM));

    assertRoutes();
  }

  /** One message gets 40 MB of outcomes, which a comparison has to hold all at once. */
  private void start(String... lines) {
    route.configure(0, 100, lines).withEnvironment("_JAVA_OPTIONS", "-Xmx56m").start();
    turnout.awaitSplit(0, 100);
    Config config = ConfigFile.load(turnout.file());
    String line =
        "{\"message_id\":\"m\",\"outcome\":\"retry\",\"attempt\":%d,\"rows\":{\"jobs\":{\"id\":\"%s\"}}}";
    try (Store evidence = new Store(config.store())) {
      for (int attempt = 1; attempt <= 160; attempt++) {
        byte[] body = line.formatted(attempt, "x".repeat(250_000)).getBytes(UTF_8);
        new OutcomeIntake(evidence)
            .ingest(config.routes().get("orders"), Side.SHADOW, new ByteArrayInputStream(body));
      }
    }
  }

  private void assertRoutes() {
    List<TestMessage> samples = route.publish(20);
    route.awaitIn(samples, route.legacy);
    assertThat(turnout.isReady()).isTrue();
  }
}
