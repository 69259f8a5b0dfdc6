package dev.turnout.app.seam;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Side;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;

/** A route on fresh queue names, with its broker opened in this process. It creates no queue. */
final class SeamRoute implements AutoCloseable {
  static {
    // The SQS broker takes its credentials from the AWS SDK's default chain.
    System.setProperty("aws.accessKeyId", "dummy");
    System.setProperty("aws.secretAccessKey", "dummy");
    System.setProperty("aws.disableEc2Metadata", "true");
  }

  final BrokerFixture fixture;
  final BrokerSettings settings;
  final Broker broker;
  final QueueRef source;
  final QueueRef legacy;
  final QueueRef candidate;
  final QueueRef dlq;
  private int published;

  SeamRoute(BrokerFixture fixture) {
    this.fixture = fixture;
    String base = "q" + UUID.randomUUID().toString().substring(0, 8);
    String keys =
        """
        %s
        source: {%s}
        legacy: {%s}
        candidate: {%s, dlq: %s}
        key: order_id
        """
            .formatted(
                fixture.routeYaml().strip(),
                fixture.queueYaml(fixture.queueName(base), true),
                fixture.queueYaml(fixture.queueName(base + "-legacy"), false),
                fixture.queueYaml(fixture.queueName(base + "-candidate"), false),
                fixture.queueName(base + "-dlq"));
    byte[] yaml = ("routes:\n  " + base + ":\n" + keys.indent(4)).getBytes(UTF_8);
    RouteConfig route =
        ConfigFile.load(Path.of("turnout.yaml"), yaml, Map.of(), ConfigFile.installedBrokers())
            .routes()
            .get(base);
    settings = route.broker();
    broker = settings.open();
    source = route.topology().source();
    legacy = route.topology().legacy();
    candidate = requireNonNull(route.topology().candidate());
    dlq = route.topology().dlqs().get(Side.CANDIDATE);
  }

  /** Creates the source as its application would, and the others as Turnout does. */
  void create(QueueRef... others) {
    fixture.create(source.name());
    List.of(others).forEach(broker::create);
  }

  /** Publishes with the broker's own client, and returns the bodies. */
  List<String> publish(QueueRef queue, int count) {
    List<TestMessage> messages =
        IntStream.range(published, published + count).mapToObj(TestMessage::numbered).toList();
    published += count;
    fixture.publish(queue.name(), messages);
    return messages.stream().map(TestMessage::body).toList();
  }

  /** Consumes with the broker's own client, until at least so many bodies have come. */
  List<String> take(QueueRef queue, int count) {
    List<String> bodies = new ArrayList<>();
    Waits.forThat(count + " messages are in " + queue.name())
        .until(
            () -> {
              bodies.addAll(fixture.take(queue.name()));
              return bodies.size() >= count;
            });
    return bodies;
  }

  static Batch next(Source source) {
    return Waits.forThat("a batch comes")
        .until(() -> source.fetch(Duration.ofMillis(100)), Objects::nonNull);
  }

  @Override
  public void close() {
    broker.close();
  }
}
