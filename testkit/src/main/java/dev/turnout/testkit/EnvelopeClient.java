package dev.turnout.testkit;

import java.util.List;

/**
 * A producer and a consumer whose samples carry what the broker has beside a body: headers,
 * properties, a partition or a group. That envelope is given as text, with each value's type.
 */
public interface EnvelopeClient {
  /** The header that marks a shadow's copy. It is left out of the envelope's text. */
  String SHADOW_MARK = "x-turnout-shadow";

  /** A message as a consumer got it. */
  record Opened(String body, String envelope) {}

  /** What a consumer would get if it read the producer's own queue. */
  String sentWith(TestMessage sample);

  /** As {@link BrokerFixture#publish}. */
  void publish(String queue, List<TestMessage> samples);

  /** As {@link BrokerFixture#take}. */
  List<Opened> take(String queue);

  /** Gives back what the queue's consumer holds, and is none until the next {@link #take}. */
  default void leave(String queue) {}

  /** For queues that hold nothing but bodies. */
  static EnvelopeClient none(BrokerFixture broker) {
    return new EnvelopeClient() {
      @Override
      public String sentWith(TestMessage sample) {
        return "";
      }

      @Override
      public void publish(String queue, List<TestMessage> samples) {
        broker.publish(queue, samples);
      }

      @Override
      public List<Opened> take(String queue) {
        return broker.take(queue).stream().map(body -> new Opened(body, "")).toList();
      }
    };
  }
}
