package dev.turnout.testkit.redis;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import java.util.List;
import java.util.stream.Stream;

/** One of Redis's structures as a queue. Outages put a string where the queue's key should be. */
public abstract class RedisFixture implements BrokerFixture {
  private final RedisSetup setup;
  private final String structure;
  private final String prefix;

  RedisFixture(RedisSetup setup, String structure, String prefix) {
    this.setup = setup;
    this.structure = structure;
    this.prefix = setup.keyPrefix() + prefix;
  }

  /** One of {@code TestBroker.REDIS}'s layouts. */
  public static RedisFixture of(RedisSetup setup, String layout) {
    return switch (layout) {
      case "list" -> ListFixture.plain(setup);
      case "laravel" -> ListFixture.laravel(setup);
      case "symfony" -> new StreamFixture(setup);
      default -> new SortedSetFixture(setup);
    };
  }

  RedisServer redis() {
    return setup.primary();
  }

  /** The queue's main key. */
  public String key(String queue) {
    return prefix + (structure.equals("laravel") ? "queues:" : "") + queue;
  }

  /** Stores bodies that are due now. */
  public abstract void add(String queue, List<String> bodies);

  @Override
  public String routeYaml() {
    return "broker: %s\nstructure: %s%s"
        .formatted(setup.url(), structure, prefix.isEmpty() ? "" : "\nprefix: \"" + prefix + "\"");
  }

  @Override
  public void create(String queue) {
    // A key appears with its first message.
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    add(queue, samples.stream().map(TestMessage::body).toList());
  }

  @Override
  public void restart() {
    redis().restart();
  }

  @Override
  public List<Outage> outages() {
    return List.of(
        new Outage(
            "key of the wrong type",
            true,
            queue -> redis().call("SET", key(queue), "not a queue"),
            queue -> redis().call("DEL", key(queue))));
  }

  boolean isOut(String queue) {
    return String.valueOf(redis().call("TYPE", key(queue))).equals("string");
  }

  @Override
  public boolean exactlyOnce() {
    return true;
  }

  static Object[] arguments(String key, Stream<?> rest) {
    return Stream.concat(Stream.of(key), rest).toArray();
  }
}
