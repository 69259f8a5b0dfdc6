package dev.turnout.app.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.WebhookServer;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A Laravel worker that has been given the shadow's queue. */
class HookOnShadowTest {
  private static final String TWICE = "real effects has read the shadow's queue, so jobs ran twice";

  private final TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
  private final FrameworkApp app = FrameworkApp.laravel(database).with("QUEUE", "orders");
  private final Turnout turnout = new Turnout();
  private final WebhookServer hook = new WebhookServer(false);

  @AfterEach
  void stop() {
    turnout.close();
    hook.close();
  }

  @Test
  void asTheShadowItAbortsTheReportUnlessItIsDeclaredInert() {
    start(0, app.outcomeFolder("shadow"));
    chargeAndWork(app.with("TURNOUT_INERT", true));
    JsonNode inert = compare().json().at("/routes/orders");
    assertThat(inert.at("/sides/shadow/attempts").asInt()).isPositive();
    assertThat(inert.path("checks").findValuesAsText("name")).doesNotContain("real_effects");

    chargeAndWork(app);

    assertThat(compare().assertExit(1).json().at("/routes/orders/summary").asText())
        .contains(TWICE);
  }

  @Test
  void besideItsOwnQueueItAlertsAndLeavesTheCandidateItsShare() {
    start(10, turnout.folder().resolve("elsewhere"));

    chargeAndWork(app);

    assertThat(hook.await("freeze").path("text").asText())
        .contains(TWICE, app.outcomeFolder("shadow").toString());
    assertThat(compare().assertExit(1).out()).contains(TWICE);
    assertThat(turnout.metric("turnout_share_percent")).isEqualTo(10);
  }

  private void start(int share, Path shadowOutcomes) {
    turnout.configure(
        """
        routes:
          orders:
            broker: %s
            format: laravel
            source: orders
            legacy: {queue: legacy, outcomes: "%s/*.jsonl"}
            candidate: {queue: candidate}
            shadow: {queue: shadow, outcomes: "%s/*.jsonl"}
            key: orderId
            share: %d
            mirror: 100
            abort: {every: 1s}
            alerts: {webhook: "%s"}
        """
            .formatted(
                database.url(), app.outcomeFolder("legacy"), shadowOutcomes, share, hook.url()));
    turnout.start().awaitSplit(share, 100);
  }

  private void chargeAndWork(FrameworkApp worker) {
    app.run("demo:charge", "1:ok", "2:ok", "3:ok");
    Waits.forThat("a copy waits")
        .until(() -> !database.column("SELECT id FROM jobs WHERE queue = 'shadow'").isEmpty());
    worker.work("--queue=legacy,shadow", "--stop-when-empty", "--sleep=0").assertExit(0);
  }

  private Command compare() {
    return InProcess.turnout(turnout.folder(), "compare", "--json");
  }
}
