package dev.turnout.worker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Backoff;
import dev.turnout.connections.ConfigException;
import dev.turnout.worker.InMemoryWorker;
import dev.turnout.worker.Worker;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerSettingsTest {
  private final InMemoryWorker harness = new InMemoryWorker();

  private Worker worker() {
    return harness.worker().handle("*", JsonNode.class, (payload, job) -> {});
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      broker       | ''                           | broker (TURNOUT_BROKER) is missing
      broker       | nosuch://app:s3cret@127.0.0.1  | add its turnout-broker artifact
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
    harness.set(setting, value);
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
    harness.set("attempts", " 2\r").add("{}");
    harness.run(
        harness
            .worker()
            .set("attempts", 5)
            .handle("*", JsonNode.class, (payload, job) -> assertThat(payload).isNotEmpty()));
    assertThat(harness.outcomes).hasSize(2);
  }

  @Test
  void spreadsEachDelayFromZeroToACeilingThatDoublesUpToTheCap() {
    Map<String, String> given = Map.of("broker", "memory://test", "shadow_queue", "copies");
    Backoff backoff = WorkerConfig.read(WorkerSettings.of(given, Map.of())).backoff();
    Map.of(1, 1000, 2, 2000, 6, 32_000, 7, 60_000, 10_000, 60_000)
        .forEach(
            (failures, ceiling) -> {
              LongSummaryStatistics delays =
                  LongStream.range(0, 2000)
                      .map(n -> backoff.after(failures).toMillis())
                      .summaryStatistics();
              assertThat(delays.getMin()).isBetween(0L, ceiling / 20L);
              assertThat(delays.getMax()).isBetween(ceiling * 19L / 20, (long) ceiling);
              assertThat(delays.getAverage()).isBetween(ceiling * 0.45, ceiling * 0.55);
            });
  }
}
