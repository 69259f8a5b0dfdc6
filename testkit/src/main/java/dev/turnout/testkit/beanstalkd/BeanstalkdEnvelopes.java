package dev.turnout.testkit.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A priority and a TTR that are no client's default. */
record BeanstalkdEnvelopes(Beanstalkd server) implements EnvelopeClient {
  /** The same for all, since it decides the order. */
  private static final long PRIORITY = 1000;

  private static long ttr(TestMessage sample) {
    return 50L + sample.number() % 10;
  }

  @Override
  public String sentWith(TestMessage sample) {
    return describe(PRIORITY, ttr(sample));
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    try (BeanstalkdClient client = server.connect().use(queue)) {
      samples.forEach(
          sample -> client.put(sample.body().getBytes(UTF_8), PRIORITY, 0, ttr(sample)));
    }
  }

  @Override
  public List<Opened> take(String queue) {
    try (BeanstalkdClient client = server.connect().watchOnly(queue)) {
      return Stream.generate(client::take)
          .takeWhile(Objects::nonNull)
          .map(
              job -> new Opened(new String(job.body(), UTF_8), describe(job.priority(), job.ttr())))
          .toList();
    }
  }

  private static String describe(long priority, long ttr) {
    return "priority " + priority + ", TTR " + ttr;
  }
}
