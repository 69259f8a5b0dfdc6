package dev.turnout.testkit.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;

/** Three Kafka nodes on loopback, each a broker and a controller, with Kafka's own timeouts. */
public final class KafkaCluster implements AutoCloseable {
  private final List<KafkaServer> nodes;
  private final KafkaFixture fixture;

  /**
   * @param properties lines that add to or replace each node's properties
   */
  public KafkaCluster(String properties) {
    nodes =
        KafkaServer.cluster(
            3,
            """
            offsets.topic.replication.factor=3
            offsets.topic.num.partitions=3
            transaction.state.log.replication.factor=3
            transaction.state.log.min.isr=2
            transaction.state.log.num.partitions=3
            min.insync.replicas=2
            log.cleaner.dedupe.buffer.size=2097152
            """
                + properties);
    fixture = new KafkaFixture(nodes);
    awaitWhole();
    // Kafka makes its own topics on first use, and cannot while a node is down.
    fixture.topics.committed("nobody");
    try (Producer<byte[], byte[]> first =
        fixture.topics.producer(Map.of("transactional.id", "first"))) {
      first.initTransactions();
    }
  }

  /** The node at index 0 is broker 1. */
  public List<KafkaServer> nodes() {
    return nodes;
  }

  /** Its topics have a replica on each node. */
  public KafkaFixture fixture() {
    return fixture;
  }

  /** Waits until every node serves and every replica is in sync, so that any one can be lost. */
  public void awaitWhole() {
    Waits.forThat("the cluster is whole")
        .ignoreExceptions()
        .pollInterval(Duration.ofMillis(250))
        .untilAsserted(
            () -> {
              assertThat(fixture.topics.brokers()).isEqualTo(nodes.size());
              assertThat(fixture.topics.outOfSync()).isEmpty();
            });
  }

  @Override
  public void close() {
    fixture.topics.close();
    nodes.forEach(KafkaServer::close);
  }
}
