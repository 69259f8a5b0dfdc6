package dev.turnout.brokers.rabbitmq;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.DeadLetters;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.LastingEmpty;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.SettledArrivals;
import dev.turnout.brokers.Sink;
import dev.turnout.brokers.Source;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One route's access to RabbitMQ. It needs no management API. */
final class RabbitBroker implements Broker {

  /** Dead letters that were browsed are back in their queue well within this time. */
  private static final Duration SETTLING = Duration.ofSeconds(5);

  /** Above the side's own consumers, so that a reclaim gets the backlog while they still run. */
  private static final int RECLAIM_PRIORITY = 1_000_000;

  private final RabbitSettings settings;
  private final Inspector inspector;
  private final PermissionCheck permissions;
  private final Readers readers;
  private final Map<String, Gauge> gauges = new ConcurrentHashMap<>();

  private final Map<QueueRef, WaitQueues> waits = new ConcurrentHashMap<>();

  RabbitBroker(RabbitSettings settings) {
    this.settings = settings;
    inspector = new Inspector(settings);
    permissions = new PermissionCheck(settings, inspector);
    readers = new Readers(inspector, settings.topology().source().name());
  }

  @Override
  public List<Finding> check() {
    List<Finding> findings = new ArrayList<>(new RouteCheck(settings, inspector).run());
    findings.addAll(permissions.run());
    return findings;
  }

  @Override
  public void create(QueueRef queue) {
    try {
      Link link = inspector.link();
      if (inspector.find(queue.name()) == null) {
        Declaration source =
            Objects.requireNonNullElse(
                inspector.find(settings.topology().source().name()), Declaration.BLANK);
        if (!source.known()) {
          throw BrokerException.needsOperator(
              "Cannot create queue %s like %s, which does not show its settings; %s."
                  .formatted(queue.name(), settings.topology().source().name(), source.hidden()),
              null);
        }
        Blueprint.of(queue, settings, source, link.serverMajorVersion())
            .declare(link, queue.name());
      }
      Blueprint.bind(link, settings.exchangeFor(queue.name()), queue.name());
    } catch (IOException e) {
      throw Failures.during("create queue " + queue.name(), e);
    }
  }

  @Override
  public Source source(QueueRef queue) {
    Declaration declaration = declaration(queue);
    // The broker would accept the consumer, and deliver nothing.
    if (declaration.mayBeQuorum() && count(queue).mayHaveTimedOut()) {
      throw Failures.leaderless(queue.name());
    }
    return read(queue, Subscription.Terms.of(queue.name()), declaration);
  }

  @Override
  public Source backlog(QueueRef queue) {
    if (declaration(queue).hasSingleActiveConsumer() && count(queue).consumers() > 0) {
      throw new BrokerException(
          "Queue %s delivers only to its single active consumer; stop its consumers, and its backlog will be reclaimed."
              .formatted(queue.name()));
    }

    List<Supplier<Source>> openers = new ArrayList<>(List.of(() -> reclaim(queue)));
    waits(queue)
        .count(inspector)
        .forEach(
            (name, counts) -> {
              if (counts.ready() > 0) {
                openers.add(() -> reclaim(QueueRef.named(name)));
              }
            });
    return new Sources(openers);
  }

  private Source reclaim(QueueRef queue) {
    UnaryOperator<RabbitMessage> original =
        message -> History.beforeRouting(History.beforeRetries(message), settings);
    return read(
        queue,
        new Subscription.Terms(queue.name(), RECLAIM_PRIORITY, original),
        declaration(queue));
  }

  private WaitQueues waits(QueueRef queue) {
    return waits.computeIfAbsent(queue, unused -> new WaitQueues(queue.name()));
  }

  private Declaration declaration(QueueRef queue) {
    try {
      return inspector.declaration(queue.name());
    } catch (IOException e) {
      throw failure("read queue ", queue, e);
    }
  }

  private Source read(QueueRef queue, Subscription.Terms terms, Declaration declaration) {
    DeliveryLimit limit = inspector.deliveryLimit(queue.name(), declaration);
    Publisher publisher = publisher("publisher");
    try {
      boolean routing = queue.equals(settings.topology().source());
      if (routing) {
        publisher.connect();
      }
      boolean marked = routing && settings.keepsOrder() && declaration.mayBeQuorum();
      return new RabbitSource(
          settings, terms, declaration, limit, publisher, marked ? readers : null);
    } catch (BrokerException e) {
      publisher.close();
      throw e;
    }
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new RabbitSink(
        settings, queue.name(), /* live= */ false, publisher("sink " + queue.name()));
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return new RabbitSink(
        settings, queue.name(), /* live= */ true, publisher("sink " + queue.name()));
  }

  @Override
  public BooleanSupplier drained(QueueRef queue) {
    return new LastingEmpty(() -> probe(queue, /* confirmEmpty= */ true), settings.drainedAfter());
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new RabbitLatch(inspector, settings.virtualHost(), queue.name());
  }

  @Override
  public Letterbox letterbox(QueueRef dlq) {
    Declaration declaration = declaration(dlq);
    if (declaration.autoDelete()) {
      throw BrokerException.needsOperator(
          "Queue %s is auto-delete, so reading it would delete it and its letters."
              .formatted(dlq.name()),
          null);
    }
    Long size = probe(dlq).ready();
    if (size == null) {
      throw new BrokerException(
          "RabbitMQ did not give the depth of queue " + dlq.name() + "; try again.");
    }
    return new RabbitLetterbox(
        settings, dlq.name(), inspector, size, declaration, publisher("dead letters"));
  }

  @Override
  public DeadLetters deadLetters(QueueRef dlq) {
    return new SettledArrivals(() -> probe(dlq), SETTLING, Clock.systemUTC());
  }

  /** Judges by the consumer count, since AMQP does not show what consumers hold. */
  @Override
  public boolean isHeld(QueueRef queue) {
    Integer consumers = probe(queue, /* confirmEmpty= */ true).consumers();
    if (consumers == null) {
      throw Failures.leaderless(queue.name());
    }
    return declaration(queue).mayBeQuorum() ? readers.mayHold(consumers) : consumers > 0;
  }

  @Override
  public QueueState probe(QueueRef queue) {
    // Confirming takes and returns a message that has just come, which the next could overtake.
    boolean inOrder =
        settings.keepsOrder() && (isLiveSide(queue) || queue.equals(settings.topology().source()));
    return probe(queue, !inOrder);
  }

  private boolean isLiveSide(QueueRef queue) {
    return queue.equals(settings.topology().legacy())
        || queue.equals(settings.topology().candidate());
  }

  private QueueState probe(QueueRef queue, boolean confirmEmpty) {
    Gauge.Counts counts = count(queue);
    Long delayed = isLiveSide(queue) ? waits(queue).waiting(inspector, counts.consumers()) : null;
    QueueState state = gauge(queue.name()).read(counts, inspector.knowsAsClassic(queue.name()));
    if (confirmEmpty
        && counts.isBlank()
        && state.isEmpty()
        && !inspector.confirmsEmpty(queue.name())) {
      state = Gauge.UNKNOWN;
    }
    return new QueueState(state.ready(), delayed, null, state.consumers(), state.age());
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return RabbitMessage.restore(body, metadata);
  }

  @Override
  public void close() {
    inspector.close();
  }

  private Gauge.Counts count(QueueRef queue) {
    try {
      return inspector.measure(queue.name());
    } catch (IOException e) {
      throw failure("look at queue ", queue, e);
    }
  }

  private BrokerException failure(String action, QueueRef queue, IOException cause) {
    if (Reply.in(cause).isMissing()) {
      return new BrokerException(RouteCheck.missing(queue, settings), cause);
    }
    return Failures.during(action + queue.name(), cause);
  }

  private Publisher publisher(String purpose) {
    return new Publisher(settings, purpose, queue -> gauge(queue).log());
  }

  private Gauge gauge(String queue) {
    return gauges.computeIfAbsent(queue, name -> new Gauge());
  }
}
