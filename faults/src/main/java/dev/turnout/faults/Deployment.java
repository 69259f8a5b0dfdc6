package dev.turnout.faults;

import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.redis.RedisGroup;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A broker, as one server or as several. */
enum Deployment {
  RABBITMQ(TestBroker.RABBITMQ),
  KAFKA(TestBroker.KAFKA),
  SQS(TestBroker.SQS),
  REDIS(TestBroker.REDIS),
  BEANSTALKD(TestBroker.BEANSTALKD),
  POSTGRESQL(TestBroker.POSTGRESQL),
  MARIADB(TestBroker.MARIADB),
  SQLITE(TestBroker.SQLITE),
  RABBITMQ_CLUSTER(TestBroker.RABBITMQ),
  KAFKA_CLUSTER(TestBroker.KAFKA),
  REDIS_SENTINEL(TestBroker.REDIS),
  REDIS_CLUSTER(TestBroker.REDIS);

  final TestBroker broker;

  Deployment(TestBroker broker) {
    this.broker = broker;
  }

  boolean isCluster() {
    return !name().equals(broker.name());
  }

  List<String> layouts() {
    return this == RABBITMQ_CLUSTER ? List.of("quorum") : broker.layouts;
  }

  /** For one run; null for a single server, which all runs share. */
  @Nullable BrokerCluster startCluster(String layout) {
    return switch (this) {
      case RABBITMQ_CLUSTER -> QuorumNodes.rabbitMq();
      case KAFKA_CLUSTER -> QuorumNodes.kafka();
      case REDIS_SENTINEL -> new RedisNodes(RedisGroup.underSentinel(), layout);
      case REDIS_CLUSTER -> new RedisNodes(RedisGroup.inCluster(), layout);
      default -> null;
    };
  }

  /** As {@code --broker} takes it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
