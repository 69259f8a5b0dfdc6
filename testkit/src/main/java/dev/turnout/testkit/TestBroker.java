package dev.turnout.testkit;

import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdFixture;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.redis.RedisFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.sqs.SqsFixture;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Every broker, with its ways to lay out a queue. Each has one server in this JVM. */
public enum TestBroker {
  RABBITMQ("classic", "quorum"),
  KAFKA("topics"),
  SQS("standard", "fifo"),
  REDIS("list", "laravel", "symfony", "sorted-set"),
  BEANSTALKD("tubes"),
  POSTGRESQL("laravel", "symfony"),
  MARIADB("laravel", "own"),
  SQLITE("laravel");

  @SuppressWarnings("ImmutableEnumChecker")
  private final Map<String, BrokerFixture> fixtures = new HashMap<>();

  @SuppressWarnings("ImmutableEnumChecker")
  public final List<String> layouts;

  TestBroker(String... layouts) {
    this.layouts = List.of(layouts);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Starts the server on first use. */
  public synchronized BrokerFixture fixture(String layout) {
    return fixtures.computeIfAbsent(layout, this::open);
  }

  private BrokerFixture open(String layout) {
    return switch (this) {
      case RABBITMQ -> new RabbitFixture(RabbitServer.shared(), layout);
      case KAFKA -> KafkaFixture.shared();
      case SQS -> layout.equals("fifo") ? SqsFixture.fifo() : SqsFixture.standard();
      case REDIS -> RedisFixture.of(RedisServer.shared(), layout);
      case BEANSTALKD -> new BeanstalkdFixture(Beanstalkd.shared());
      case POSTGRESQL, MARIADB, SQLITE ->
          new TableFixture(
              Kind.valueOf(name()).create(),
              TableFixture.Shape.valueOf(layout.toUpperCase(Locale.ROOT)));
    };
  }

  /**
   * Whether a message is moved inside the server, so that the router reads its body and never sends
   * it.
   */
  public boolean movesInPlace() {
    return this == REDIS || this == POSTGRESQL || this == MARIADB || this == SQLITE;
  }
}
