package dev.turnout.brokers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.redis.intake.RedisIntake;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A route of fresh queues on a Redis server, and the router's steps on it. */
public final class RedisTestRoute implements AutoCloseable {
  public final RedisServer redis;
  public final QueueRef source;
  public final QueueRef legacy;
  public final QueueRef candidate;
  public final QueueRef shadow;
  public final RedisSettings settings;
  public final Broker broker;

  public RedisTestRoute(RedisConvention convention) {
    this(RedisServer.shared(), convention, QueueRef.named(freshName()));
  }

  public RedisTestRoute(RedisServer redis, RedisConvention convention, QueueRef source) {
    this(redis, new RedisEndpoint(Url.parse(redis.url()), 0, null), convention, source);
  }

  RedisTestRoute(
      RedisServer redis, RedisEndpoint endpoint, RedisConvention convention, QueueRef source) {
    this.redis = redis;
    this.source = source;
    legacy = QueueRef.named(source.name() + ".legacy");
    candidate = QueueRef.named(source.name() + ".candidate");
    shadow = QueueRef.named(source.name() + ".shadow");
    Map<Side, QueueRef> dlqs = Map.of(Side.CANDIDATE, QueueRef.named("dead"));
    settings =
        new RedisSettings(
            endpoint,
            new Topology("orders", Format.JSON, source, legacy, candidate, shadow, dlqs, false),
            convention,
            convention == RedisConvention.LARAVEL ? "shop_" : "",
            convention == RedisConvention.CELERY || convention == RedisConvention.SIDEKIQ,
            RedisSettings.DEFAULT_SEPARATOR,
            null,
            null,
            convention == RedisConvention.SYMFONY,
            Duration.ofHours(1),
            Duration.ofMillis(10));
    broker = settings.open();
  }

  public static String freshName() {
    return "q" + UUID.randomUUID();
  }

  public String key(QueueRef queue) {
    return settings.key(queue);
  }

  /** Adds plain messages, as the demo does. */
  public void add(QueueRef queue, String... bodies) {
    broker.create(queue);
    try (Sink sink = broker.sink(queue)) {
      assertThat(sink.send(Stream.of(bodies).<Message>map(PlainMessage::of).toList()).join())
          .hasOnlyElementsOfType(SendResult.Confirmed.class);
    }
  }

  /** Moves one batch of what is due to legacy, and gives the bodies. */
  public List<String> route() {
    return takeOneBatch(source, batch -> sendAll(batch, legacy));
  }

  /** An open intake on the candidate's queue. */
  Intake worker(QueueRef dlq, Duration lease) {
    WorkerSpec spec = new WorkerSpec(candidate, dlq, Format.JSON, 10, 10, lease);
    Intake intake =
        new RedisIntake(
            new RedisSettings(
                settings.endpoint(),
                spec.topology(),
                settings.convention(),
                settings.prefix(),
                settings.pushLeft(),
                settings.prioritySeparator(),
                null,
                null,
                true,
                settings.retryAfter(),
                settings.poll()),
            spec);
    intake.open();
    return intake;
  }

  /** Moves the candidate's backlog to legacy, and gives the bodies that moved. */
  public List<String> reclaim() {
    return reclaim(message -> null);
  }

  List<String> reclaim(Function<Message, MessageEdit> revise) {
    List<Message> moved = new ArrayList<>();
    try (Source backlog = broker.backlog(candidate)) {
      for (Batch batch; (batch = backlog.fetch(Duration.ofMillis(50))) != null; ) {
        List<SendResult> results =
            batch
                .send(
                    batch.messages().stream()
                        .map(m -> new Send(m, legacy, revise.apply(m)))
                        .toList())
                .join();
        for (int i = 0; i < results.size(); i++) {
          if (results.get(i) instanceof SendResult.Confirmed) {
            moved.add(batch.messages().get(i));
          }
        }
        batch.settle().join();
      }
    }
    return bodies(moved);
  }

  /** Takes one batch of what is due, as the demo's workers do. */
  public List<String> consume(QueueRef queue) {
    return takeOneBatch(queue, batch -> {});
  }

  private List<String> takeOneBatch(QueueRef queue, Consumer<Batch> work) {
    try (Source open = broker.source(queue)) {
      Batch batch = open.fetch(Duration.ZERO);
      if (batch == null) {
        return List.of();
      }
      work.accept(batch);
      assertThat(batch.settle().join()).isTrue();
      return bodies(batch.messages());
    }
  }

  public static Batch next(Source source) {
    return requireNonNull(source.fetch(Waits.LIMIT));
  }

  public static List<SendResult> sendAll(Batch batch, QueueRef destination) {
    return batch.send(batch.messages().stream().map(m -> new Send(m, destination)).toList()).join();
  }

  public static List<String> bodies(List<Message> messages) {
    return messages.stream().map(message -> new String(message.body(), UTF_8)).toList();
  }

  @Override
  public void close() {
    broker.close();
  }
}
