package dev.turnout.brokers.kafka;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.config.parsing.ConfigFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Settings are only read for Azure's host names. The records go to the test server. */
class EventHubsTest {
  private static final String AZURE = "shop.servicebus.windows.net";
  private static final int LARGEST_REQUEST_BYTES = 1_046_528;

  @Test
  void aBacklogIsWrittenInRequestsThatAzureTakes() throws Exception {
    KafkaSettings azure = read(AZURE, "security.protocol: PLAINTEXT, linger.ms: 500");
    KafkaSettings local =
        new KafkaSettings(
            List.of(KAFKA.address()),
            azure.topology(),
            azure.delivery(),
            Duration.ZERO,
            "",
            azure.client());
    try (KafkaTestRoute rig = KafkaTestRoute.create();
        Producer<byte[], byte[]> producer =
            KafkaClientFactory.forRouter(local).producer(null, 1_000_000, "gzip")) {
      for (int i = 0; i < 30; i++) {
        var unused = producer.send(new ProducerRecord<>(rig.name, i % 3, null, new byte[199_000]));
      }
      producer.flush();

      assertThat(KAFKA.topics.read(rig.name)).hasSize(30);
      assertThat(producer.metrics().values())
          .filteredOn(metric -> metric.metricName().name().equals("request-size-max"))
          .map(metric -> (Double) metric.metricValue())
          .anyMatch(bytes -> bytes > 900_000)
          .noneMatch(bytes -> bytes > LARGEST_REQUEST_BYTES);
    }
  }

  @Test
  void theDefaultsAreForAzureAloneAndGiveWay() {
    assertThat(
            read(AZURE, "session.timeout.ms: 45000, sasl.jaas.config: $ConnectionString").client())
        .containsEntry("request.timeout.ms", "60000")
        .containsEntry("session.timeout.ms", "45000")
        .containsEntry("sasl.jaas.config", "$ConnectionString");
    assertThat(read(AZURE + ".example.com", "").client()).containsOnlyKeys("security.protocol");
  }

  @Test
  void theyLeaveEachRoleItsOwnSessionAndMetadataAgeAndGiveCallsTimeToAnswer() {
    KafkaSettings azure = read(AZURE, "");

    assertThat(azure.onEventHubs()).isTrue();
    assertThat(azure.client()).doesNotContainKey("metadata.max.age.ms");
    assertThat(KafkaClientFactory.forWorker(azure).session(Duration.ofMinutes(2))).hasMinutes(2);
    assertThat(KafkaClientFactory.forRouter(azure).callTimeout()).hasMinutes(1);
  }

  private static KafkaSettings read(String host, String client) {
    String file =
        """
        routes:
          orders:
            broker: kafka://%s:9093
            source: {queue: orders, group: turnout}
            legacy: orders.legacy
            key: kafka-key
            client: {%s}
        """
            .formatted(host, client);
    return (KafkaSettings)
        ConfigFile.load(
                Path.of("turnout.yaml"),
                file.getBytes(UTF_8),
                Map.of(),
                List.of(new KafkaBrokerType()))
            .routes()
            .get("orders")
            .broker();
  }
}
