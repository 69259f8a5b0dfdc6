package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.ClusterNode;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.kafka.KafkaCluster;
import dev.turnout.testkit.rabbitmq.RabbitCluster;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Three nodes that confirm only what two of them have, so that no promise is weakened.
 *
 * @param nodes those that may be lost
 * @param thaws whether a frozen node can go on as it was, or has to be started again
 * @param awaitWhole returns once another node could be lost
 */
record QuorumNodes(
    List<? extends ClusterNode> nodes,
    BrokerFixture fixture,
    EnvelopeClient envelopes,
    boolean thaws,
    Runnable awaitWhole,
    Runnable stop)
    implements BrokerCluster {
  /**
   * RabbitMQ keeps what it delivered to a frozen node until net_ticktime has passed, whatever the
   * router does. The default of 60 s would hide how long the router itself takes.
   */
  static QuorumNodes rabbitMq() {
    RabbitCluster cluster = new RabbitCluster("net_ticktime = 10\n");
    return new QuorumNodes(
        cluster.nodes().subList(0, 2),
        cluster.fixture(),
        new LastingRabbitClients(cluster.nodes().get(2).connect()),
        /* thaws= */ false,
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
        /* thaws= */ true,
        cluster::awaitWhole,
        () -> {
          clients.close();
          cluster.close();
        });
  }

  @Override
  public Loss loseNode(RunEnvironment scene, boolean freeze, RandomGenerator dice) {
    // Routers try the first node first, and on RabbitMQ it begins as every queue's leader.
    int index = dice.nextBoolean() ? 0 : dice.nextInt(nodes.size());
    ClusterNode node = nodes.get(index);
    scene.note("losing node " + index);
    scene.traffic.publish(scene.queues.source, Origin.SOURCE, scene.burst());
    scene.traffic.between(freeze ? node::freeze : node::kill).join();
    return new Loss(
        Instant.now(),
        () -> {
          if (freeze && thaws) {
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
