package dev.turnout.brokers.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharedAdminTest {
  @Test
  void routesThatConnectAlikeShareAClientUntilTheLastCloses() throws Exception {
    try (KafkaTestRoute rig = KafkaTestRoute.create()) {
      rig.client.put("client.id", rig.name);
      List<Broker> brokers = Stream.generate(rig::broker).limit(9).toList();
      brokers.forEach(broker -> broker.probe(rig.legacy));
      assertThat(adminThreads(rig.name)).isEqualTo(2);

      brokers.subList(1, 9).forEach(Broker::close);
      assertThat(brokers.get(0).probe(rig.legacy).isEmpty()).isTrue();
      assertThat(adminThreads(rig.name)).isOne();

      rig.client.put("retry.backoff.ms", "50");
      Broker unlike = rig.broker();
      unlike.probe(rig.legacy);
      assertThat(adminThreads(rig.name)).isEqualTo(2);

      unlike.close();
      brokers.get(0).close();
      assertThat(adminThreads(rig.name)).isZero();
    }
  }

  private static long adminThreads(String clientId) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("kafka-admin.*" + clientId))
        .count();
  }
}
