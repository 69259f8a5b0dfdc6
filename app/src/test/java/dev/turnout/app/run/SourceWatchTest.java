package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.WebhookServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceWatchTest extends OnJobsTable {
  @Test
  void showsWorkThatWaitsInTheSourceAndAlertsOnce() {
    try (WebhookServer hook = new WebhookServer(false)) {
      route.configure(0, 0, "alerts: {source_age: 1s, webhook: '" + hook.url() + "'}").start();
      Waits.forThat("it is read").until(() -> status().at("/queues/source/ready").asInt(-1) == 0);
      BrokerFixture.Outage outage = broker.outages().get(0);
      outage.begin().accept(route.legacy);

      List<TestMessage> samples = route.publish(7);

      assertThat(hook.await("source_waiting").path("text").asText()).contains(route.source);
      Waits.forThat("it ages").until(() -> status().at("/queues/source/age_seconds").asInt() > 1);
      assertThat(turnout.metric("turnout_queue_messages", "side=\"source\"")).isEqualTo(7);
      assertThat(command("status").out())
          .contains("Work waits in the source", route.source + ": 7 waiting, the oldest for");
      assertThat(turnout.get("/").body()).contains("7 waiting, the oldest for");

      outage.end().accept(route.legacy);
      route.awaitIn(samples, route.legacy);
      Waits.forThat("the warning ends").until(() -> status().path("warning").isNull());
      assertThat(hook.calls("source_waiting")).hasSize(1);

      turnout.router().stop();
      assertThat(status().at("/queues/source/ready").isNull()).isTrue();
    }
  }

  private JsonNode status() {
    return command("status", "--json").json().at("/routes/orders");
  }
}
