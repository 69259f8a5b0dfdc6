package dev.turnout.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** One route named "orders" on fresh queues of a real broker, with Turnout and a history. */
public final class TestRoute implements AutoCloseable {
  public static final String NAME = "orders";

  public final Turnout turnout = new Turnout();
  public final Deliveries deliveries = new Deliveries();
  public final String source;
  public final String legacy;
  public final String candidate;
  public final String shadow;
  public final String candidateDlq;

  private final BrokerFixture broker;
  private final Supplier<String> brokerYaml;
  private final AtomicInteger numbers = new AtomicInteger();

  public TestRoute(BrokerFixture broker) {
    this(broker, broker::routeYaml);
  }

  /** For a test that counts each message exactly. */
  public static TestRoute steady(BrokerFixture broker) {
    return new TestRoute(broker, broker::steadyRouteYaml);
  }

  private TestRoute(BrokerFixture broker, Supplier<String> brokerYaml) {
    this.broker = broker;
    this.brokerYaml = brokerYaml;
    String base = "q" + UUID.randomUUID().toString().substring(0, 8);
    source = broker.queueName(base);
    legacy = broker.queueName(base + "-legacy");
    candidate = broker.queueName(base + "-candidate");
    shadow = broker.queueName(base + "-shadow");
    candidateDlq = broker.queueName(base + "-candidate-dlq");
    Stream.of(source, legacy, candidate, shadow, candidateDlq).forEach(broker::create);
  }

  /** Writes the file; the further lines are more keys of the route. */
  public Turnout configure(int share, int mirror, String... lines) {
    return turnout.configure(yaml(share, mirror, lines));
  }

  public String yaml(int share, int mirror, String... lines) {
    String route =
        """
        %s
        source: {%s}
        legacy: {%s}
        candidate: {%s, dlq: %s}
        shadow: {%s}
        key: order_id
        share: %d
        mirror: %d
        %s"""
            .formatted(
                brokerYaml.get().strip(),
                broker.queueYaml(source, true),
                broker.queueYaml(legacy, false),
                broker.queueYaml(candidate, false),
                candidateDlq,
                broker.queueYaml(shadow, false),
                share,
                mirror,
                String.join("\n", lines));
    return "routes:\n  " + NAME + ":\n" + route.indent(4);
  }

  /** Posts one final outcome for each, as a side's consumer would. */
  public void report(String side, String outcome, List<TestMessage> samples) {
    HttpResponse<String> reply = turnout.report(NAME, side, outcome, samples);
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
  }

  public JsonNode status() {
    return turnout.command("status", "--json").assertExit(0).json().at("/routes/" + NAME);
  }

  public List<TestMessage> publish(int count) {
    int first = numbers.getAndAdd(count);
    List<TestMessage> samples =
        IntStream.range(first, first + count).mapToObj(TestMessage::numbered).toList();
    deliveries.published(samples);
    broker.publish(source, samples);
    return samples;
  }

  /** Takes from the queues until each of the samples has come out of one. */
  public void awaitIn(List<TestMessage> samples, String... queues) {
    try {
      Waits.forThat("every message has arrived")
          .until(
              () -> {
                collect(queues);
                return deliveries.absent(samples, queues).isEmpty();
              });
    } catch (ConditionTimeoutException e) {
      int lost = deliveries.absent(samples, queues).size();
      throw new AssertionError(
          lost + " of " + samples.size() + " never arrived:\n" + turnout.log(), e);
    }
  }

  /** Waits until all is delivered and the source is empty, so that no repeat can still come. */
  public void awaitAll() {
    awaitIn(deliveries.all(), legacy, candidate);
    turnout.router().awaitThat("the source is drained", () -> broker.isDrained(source));
    Waits.forThat("the destinations are empty").until(() -> collect(legacy, candidate) == 0);
  }

  /** Takes once from each queue, and says how many messages that gave. */
  public int collect(String... queues) {
    int count = 0;
    for (String queue : queues) {
      List<String> taken = broker.take(queue);
      deliveries.received(queue, taken);
      count += taken.size();
    }
    return count;
  }

  /** Those of the samples whose bucket lies from one percentage up to another. */
  public static List<TestMessage> between(int from, int to, List<TestMessage> samples) {
    return samples.stream()
        .filter(sample -> sample.bucket(NAME) >= from * 100 && sample.bucket(NAME) < to * 100)
        .toList();
  }

  @Override
  public void close() {
    turnout.close();
  }
}
