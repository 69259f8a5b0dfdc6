package dev.turnout.app.run;

import static dev.turnout.testkit.TestRoute.between;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.WebhookServer;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A plan, the guard and the commands around them, on a router process. */
class PlanTest extends OnJobsTable {
  private static final String ABORT =
      "abort: {error_rate: 5%, every: 200ms, maturity: 2s, margin: 20%}";

  private final WebhookServer hook = new WebhookServer(true);

  @AfterEach
  void stopTheHook() {
    hook.close();
  }

  @Test
  void climbsSurvivesARestartAbortsAndStartsOver() {
    route.configure(80, 0, ABORT, "plan: {steps: [shadow, 50, 100], hold: 1s}", alerts("")).start();
    turnout.awaitSplit(0, 100);
    assertThat(command("status").out())
        .contains("[shadow] > 50 > 100", "50 waits for", "a pass and the promotion test");
    List<TestMessage> mirrored = route.publish(200);
    route.awaitAll();
    route.awaitIn(mirrored, route.shadow);
    route.report("legacy", "success", mirrored);
    route.report("shadow", "success", mirrored);
    turnout.awaitSplit(50, 0);

    assertThat(turnout.router().stop()).isZero();
    turnout.start().awaitSplit(50, 0);
    List<TestMessage> split = route.publish(300);
    route.awaitAll();
    route.report("legacy", "success", between(50, 100, split));
    route.report("candidate", "success", between(0, 50, split));
    turnout.awaitSplit(80, 0);

    List<TestMessage> failing = route.publish(100);
    route.awaitAll();
    route.report("legacy", "success", between(80, 100, failing));
    route.report("candidate", "failed", between(0, 80, failing));
    turnout.awaitSplit(0, 0);
    assertThat(hook.await("abort").at("/checks/0/status").asText()).isEqualTo("abort");
    awaitHistory("abort", "step");
    JsonNode status = status();
    assertThat(status.path("latched").asBoolean()).isTrue();
    assertThat(status.at("/plan/waits_for/0").asText()).contains("turnout resume");

    command("resume", "orders").assertExit(0);
    turnout.awaitSplit(0, 100);
    awaitHistory(
        "start", "plan", "step", "start", "plan", "step", "abort", "step", "resume", "step");
    assertThat(status().path("verdict").asText()).isEqualTo("inconclusive");

    assertThat(hook.calls("abort")).hasSize(1);
  }

  @Test
  void abortRollsBackToAnIdleLegacyAndAlertsWhenThatTakesNothing() {
    route.configure(100, 0, ABORT, alerts("")).start();
    List<TestMessage> samples = route.publish(50);
    route.awaitAll();

    route.report("candidate", "failed", samples);

    turnout.awaitSplit(0, 0);
    assertThat(hook.calls("legacy_stalled")).isEmpty();
    List<TestMessage> waiting = route.publish(5);
    assertThat(hook.await("legacy_stalled").path("text").asText()).contains("Start legacy's");
    assertThat(turnout.metric("turnout_legacy_stalled")).isOne();
    assertThat(command("status").out()).contains("with no sign of a consumer");
    route.awaitIn(waiting, route.legacy);
    Waits.forThat("the alarm ends").until(() -> turnout.metric("turnout_legacy_stalled") == 0);
  }

  @Test
  void abortWithADeadLegacyAlertsAndKeepsTheShare() {
    broker.publish(route.legacy, List.of(TestMessage.numbered(999)));
    route.configure(100, 0, ABORT, alerts(", dlq_depth: 2, dlq_arrivals: 3")).start();
    List<TestMessage> samples = route.publish(50);
    route.awaitIn(samples, route.candidate);
    Waits.forThat("status warns")
        .until(() -> command("status").out().contains("an abort would alert but not roll back"));
    Waits.forThat("dead letters are being counted")
        .until(() -> turnout.metric("turnout_queue_readable", "side=\"legacy\"") > 0);

    route.report("candidate", "failed", samples);
    broker.publish(route.candidateDlq, samples.subList(0, 4));

    assertThat(hook.await("freeze").path("text").asText()).contains("legacy has no consumer");
    Waits.forThat("both alerts came").until(() -> hook.calls("dead_letters").size() == 2);
    assertThat(hook.calls("dead_letters").toString())
        .contains("waiting on the candidate", "4 dead letters arrived");
    turnout.awaitSplit(100, 0);

    assertThat(command("rollback", "orders", "--reason", "<!channel>").assertExit(0).err())
        .contains("Legacy shows no sign of life");
    turnout.awaitSplit(0, 0);
    assertThat(hook.await("rollback").path("text").asText())
        .contains("rolled back by ", ": &lt;!channel&gt;");
  }

  @Test
  void reclaimsAfterARollbackMadeWhileTheRouterWasDown() {
    route.configure(50, 0).start();
    List<TestMessage> samples = route.publish(200);
    route.awaitIn(between(50, 100, samples), route.legacy);
    assertThat(turnout.router().stop()).isZero();
    assertThat(command("rollback", "orders").assertExit(0).err()).contains("No router is running");

    List<TestMessage> later = route.publish(100);
    turnout.start();
    route.awaitIn(samples, route.legacy);
    route.awaitIn(later, route.legacy);
    assertThat(turnout.metric("turnout_routed_total", "side=\"candidate\"")).isZero();
    assertThat(route.collect(route.candidate)).isZero();
  }

  @Test
  void leavesAloneACandidateQueueThatItNeverFedUntilARollback() {
    List<TestMessage> strangers = List.of(TestMessage.numbered(999));
    broker.publish(route.candidate, strangers);
    route.configure(0, 0).start();
    route.awaitIn(route.publish(10), route.legacy);
    assertThat(status().path("reclaim").isNull()).isTrue();
    assertThat(broker.isDrained(route.candidate)).isFalse();

    command("rollback", "orders").assertExit(0);

    Waits.forThat("it is reclaimed").until(() -> broker.isDrained(route.candidate));
    assertThat(broker.take(route.legacy)).containsExactly(strangers.get(0).body());
  }

  private JsonNode status() {
    return command("status", "--json").assertExit(0).json().at("/routes/orders");
  }

  private void awaitHistory(String... causes) {
    Waits.forThat("the history has it")
        .untilAsserted(
            () ->
                assertThat(command("history", "--json").json().findValuesAsText("cause"))
                    .containsSubsequence(causes));
  }

  private String alerts(String more) {
    return "alerts: {webhook: \"" + hook.url() + "\"" + more + "}";
  }
}
