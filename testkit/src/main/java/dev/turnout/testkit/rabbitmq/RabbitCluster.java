package dev.turnout.testkit.rabbitmq;

import java.util.List;
import java.util.stream.Collectors;

/** Three RabbitMQ nodes on loopback. A quorum queue has a member on each. */
public final class RabbitCluster implements AutoCloseable {
  private final List<RabbitServer> nodes;

  /**
   * @param settings more lines of each node's rabbitmq.conf
   */
  public RabbitCluster(String settings) {
    nodes = RabbitServer.cluster(3, settings);
  }

  public List<RabbitServer> nodes() {
    return nodes;
  }

  /** Names the nodes in order. */
  public String url() {
    return url(nodes);
  }

  public static String url(List<RabbitServer> nodes) {
    return nodes.stream()
        .map(node -> "127.0.0.1:" + node.port())
        .collect(Collectors.joining(",", "amqp://guest:guest@", "/%2f"));
  }

  /**
   * Quorum queues, through the first node that is up, which also leads the queues that it makes.
   */
  public RabbitFixture fixture() {
    return new RabbitFixture(nodes, "quorum");
  }

  @Override
  public void close() {
    nodes.forEach(RabbitServer::close);
  }
}
