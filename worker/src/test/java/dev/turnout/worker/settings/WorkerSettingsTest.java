package dev.turnout.worker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.connections.ConfigException;
import dev.turnout.worker.InMemoryWorker;
import dev.turnout.worker.Worker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerSettingsTest {
  private final InMemoryWorker desk = new InMemoryWorker();

  private Worker worker() {
    return desk.worker().handle("*", JsonNode.class, (payload, job) -> {});
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      broker       | ''                           | broker (TURNOUT_BROKER) is missing
      broker       | amqp://app:s3cret@127.0.0.1  | add its turnout-broker artifact
      live_queue   | ''                           | set exactly one
      shadow_queue | orders.shadow                | set exactly one
      dlq          | orders                       | must name another queue
      dlq          | ''                           | must name another queue
      timeout      | 30                           | is not a duration
      concurrency  | 0                            | from 1 to 10000
      lease        | 1s                           | at least 3000ms
      format       | laravell                     | must be one of json
      database     | redis://:s3cret@127.0.0.1    | is not a database
      """)
  void namesTheSettingAndItsFix(String setting, String value, String message) {
    desk.set(setting, value);
    assertThatThrownBy(() -> worker().start())
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void refusesAMisspeltSettingInCode() {
    assertThatThrownBy(() -> worker().set("concurency", 4).start())
        .hasMessageStartingWith("concurency is no setting");
  }

  @Test
  void aVariableWinsOverCodeAndMayHaveStraySpace() {
    desk.set("attempts", " 2\r").add("{}");
    desk.run(
        desk.worker()
            .set("attempts", 5)
            .handle("*", JsonNode.class, (payload, job) -> assertThat(payload).isNotEmpty()));
    assertThat(desk.outcomes).hasSize(2);
  }
}
