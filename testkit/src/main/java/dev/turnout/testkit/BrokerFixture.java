package dev.turnout.testkit;

import java.util.List;
import java.util.function.Consumer;

/**
 * A real broker, driven with its own client and none of Turnout's code. {@link #publish} may run on
 * one thread while another calls anything else.
 */
public interface BrokerFixture {
  /** The route's {@code broker:} line and any other keys of this broker, unindented. */
  String routeYaml();

  /**
   * The same for a test that allows no repeat: no lease is so short that a busy machine loses it.
   */
  default String steadyRouteYaml() {
    return routeYaml();
  }

  /** A legal queue name, such as one with {@code .fifo} added. */
  default String queueName(String base) {
    return base;
  }

  /** What goes between the braces of the source or a side. */
  default String queueYaml(String queue, boolean source) {
    return "queue: " + queue;
  }

  void create(String queue);

  /**
   * Stores the bodies durably and in order, with the key as record key or group where the broker
   * has those, and returns once all are confirmed.
   */
  void publish(String queue, List<TestMessage> samples);

  /** Removes what a consumer can take now, or a good part of it, and gives the bodies in order. */
  List<String> take(String queue);

  default EnvelopeClient envelopes() {
    return EnvelopeClient.none(this);
  }

  /**
   * Whether the router has settled everything published to the source: none waits and none is held.
   */
  boolean isDrained(String source);

  /** Stops the server and starts it again with its data; returns once it serves. */
  void restart();

  /** Each way in which one queue of this broker can stop taking messages. At least one. */
  List<Outage> outages();

  /** Whether Turnout promises no duplicates here, even under kill -9. */
  boolean exactlyOnce();

  /** Whether routes keep each key's order by default, and so never fall back to legacy. */
  default boolean ordered() {
    return false;
  }

  /** How many messages keep the router busy for a moment. */
  default int backlog() {
    return 5000;
  }

  /**
   * A way to make an empty queue stop taking messages, and to mend it.
   *
   * @param refuses whether senders get a definite refusal, not a timeout
   */
  record Outage(String name, boolean refuses, Consumer<String> begin, Consumer<String> end) {}
}
