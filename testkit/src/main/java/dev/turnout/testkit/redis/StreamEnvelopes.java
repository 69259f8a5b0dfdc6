package dev.turnout.testkit.redis;

import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import java.util.List;

/** A field after the one that holds the body. */
record StreamEnvelopes(StreamFixture streams) implements EnvelopeClient {
  @Override
  public String sentWith(TestMessage sample) {
    return List.of("trace", sample.id()).toString();
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    streams.addEntries(
        queue,
        samples.stream()
            .map(sample -> List.of("message", sample.body(), "trace", sample.id()))
            .toList());
  }

  @Override
  public List<Opened> take(String queue) {
    return streams.takeEntries(queue).stream()
        .map(fields -> new Opened(fields.get(1), fields.subList(2, fields.size()).toString()))
        .toList();
  }
}
