package dev.turnout.faults;

import dev.turnout.faults.Event.Origin;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.ClusterNode;
import dev.turnout.testkit.Envelopes;
import dev.turnout.testkit.kafka.KafkaCluster;
import dev.turnout.testkit.rabbitmq.RabbitCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Three nodes that confirm only what two of them have, so that no promise is weakened.
 *
 * @param nodes those that may be lost
 * @param awaitWhole returns once another node could be lost
 */
record QuorumNodes(
    List<? extends ClusterNode> nodes,
    BrokerFixture fixture,
    Envelopes envelopes,
    Runnable awaitWhole,
    Runnable stop)
    implements Cluster {
  /** RabbitMQ gives a silent node up after 45 to 75 s, and takes it back only after a restart. */
  private static final Duration LONGEST_FREEZE = Duration.ofSeconds(40);

  static QuorumNodes rabbitMq() {
    RabbitCluster cluster = new RabbitCluster("");
    return new QuorumNodes(
        cluster.nodes().subList(0, 2),
        cluster.fixture(),
        new LastingRabbitClients(cluster.nodes().get(2).connect()),
        () -> cluster.nodes().get(0).control("await_online_nodes", "3"),
        cluster::close);
  }

  static QuorumNodes kafka() {
    KafkaCluster cluster = new KafkaCluster("");
    ImpatientKafkaClients clients = new ImpatientKafkaClients(cluster.fixture().topics);
    return new QuorumNodes(
        cluster.nodes(),
        cluster.fixture(),
        clients,
        cluster::awaitWhole,
        () -> {
          clients.close();
          cluster.close();
        });
  }

  @Override
  public Loss loseNode(Scene scene, boolean freeze, RandomGenerator dice) {
    // Routers try the first node first, and on RabbitMQ it begins as every queue's leader.
    int index = dice.nextBoolean() ? 0 : dice.nextInt(nodes.size());
    ClusterNode node = nodes.get(index);
    scene.note("losing node " + index);
    scene.traffic.publish(scene.queues.source, Origin.SOURCE, scene.burst());
    scene.traffic.between(freeze ? node::freeze : node::kill).join();
    Instant lost = Instant.now();
    return new Loss(
        lost,
        () -> {
          if (freeze && Instant.now().isBefore(lost.plus(LONGEST_FREEZE))) {
            node.thaw();
          } else {
            node.kill();
            node.start();
          }
          awaitWhole.run();
        });
  }

  @Override
  public void close() {
    stop.run();
  }
}
