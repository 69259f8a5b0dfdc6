package dev.turnout.testkit.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.MessageProperties;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** AMQP's properties, and headers of several types. */
record RabbitEnvelopes(RabbitFixture rabbit) implements EnvelopeClient {
  /** A quorum queue adds these for its own consumer. */
  private static final Set<String> COUNTERS = Set.of("x-delivery-count", "x-acquired-count");

  private static AMQP.BasicProperties properties(TestMessage sample) {
    return MessageProperties.MINIMAL_PERSISTENT_BASIC
        .builder()
        .contentType("application/json")
        .correlationId("for " + sample.id())
        .appId("shop")
        .priority(3)
        .headers(
            Map.of(
                "int",
                sample.number(),
                "long",
                (long) sample.number(),
                "text",
                "Zoë",
                "flag",
                true,
                "bytes",
                new byte[] {0, -1}))
        .build();
  }

  @Override
  public String sentWith(TestMessage sample) {
    return describe(properties(sample));
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    rabbit.call(
        channel -> {
          for (TestMessage sample : samples) {
            channel.basicPublish("", queue, properties(sample), sample.body().getBytes(UTF_8));
          }
          return true;
        });
  }

  @Override
  public List<Opened> take(String queue) {
    List<Opened> taken = new ArrayList<>();
    rabbit.consume(
        queue,
        got ->
            taken.add(new Opened(new String(got.getBody(), UTF_8), describe(got.getProperties()))));
    return taken;
  }

  private static String describe(AMQP.BasicProperties properties) {
    Map<String, Object> headers =
        new TreeMap<>(requireNonNullElse(properties.getHeaders(), Map.of()));
    headers.keySet().removeAll(COUNTERS);
    headers.remove(SHADOW_MARK);
    headers.replaceAll((name, value) -> typed(value));
    return properties.builder().headers(null).build() + " " + headers;
  }

  private static String typed(Object value) {
    if (value instanceof byte[] bytes) {
      return Arrays.toString(bytes);
    }
    return (value instanceof LongString ? "String" : value.getClass().getSimpleName())
        + " "
        + value;
  }
}
