package dev.turnout.testkit.redis;

/** One Redis server or several, as a fixture uses them. */
public interface RedisSetup {
  /** As a route's {@code broker} names it. */
  String url();

  /** The server that takes the queues' writes now. */
  RedisServer primary();

  /** What every key must start with. */
  default String keyPrefix() {
    return "";
  }
}
