package dev.turnout.brokers.rabbitmq;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DebouncedDepthCounter;
import dev.turnout.brokers.inspection.EmptyForDuration;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.inspection.RetryWatch;
import dev.turnout.brokers.rabbitmq.client.ConfirmingPublisher;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.rabbitmq.client.Subscription;
import dev.turnout.brokers.rabbitmq.deadletters.FailureHistory;
import dev.turnout.brokers.rabbitmq.deadletters.RabbitDeadLetters;
import dev.turnout.brokers.rabbitmq.inspection.DelayedRetryWatch;
import dev.turnout.brokers.rabbitmq.inspection.DeliveryLimit;
import dev.turnout.brokers.rabbitmq.inspection.LaravelDelayQueues;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.inspection.QueueStateEstimator;
import dev.turnout.brokers.rabbitmq.inspection.QueueTemplate;
import dev.turnout.brokers.rabbitmq.inspection.RabbitLatch;
import dev.turnout.brokers.rabbitmq.inspection.RabbitPermissionCheck;
import dev.turnout.brokers.rabbitmq.inspection.RabbitQueueInspector;
import dev.turnout.brokers.rabbitmq.inspection.RabbitRouteCheck;
import dev.turnout.brokers.rabbitmq.intake.WaitQueues;
import dev.turnout.brokers.rabbitmq.routing.RabbitSink;
import dev.turnout.brokers.rabbitmq.routing.RabbitSource;
import dev.turnout.brokers.rabbitmq.routing.ReaderMarker;
import dev.turnout.brokers.rabbitmq.routing.RetryBindings;
import dev.turnout.brokers.rabbitmq.routing.RoundRobinSource;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One route's access to RabbitMQ. It needs no management API. */
final class RabbitBroker implements Broker {

  /** Dead letters that were browsed are back in their queue well within this time. */
  private static final Duration SETTLING = Duration.ofSeconds(5);

  /** Above the side's own consumers, so that a reclaim gets the backlog while they still run. */
  private static final int RECLAIM_PRIORITY = 1_000_000;

  private final RabbitSettings settings;
  private final RabbitQueueInspector inspector;
  private final RabbitPermissionCheck permissions;
  private final ReaderMarker readers;
  private final RetryBindings retries;
  private final Map<String, QueueStateEstimator> estimators = new ConcurrentHashMap<>();
  private final Map<QueueRef, WaitQueues> waits = new ConcurrentHashMap<>();

  RabbitBroker(RabbitSettings settings) {
    this.settings = settings;
    inspector = new RabbitQueueInspector(settings);
    permissions = new RabbitPermissionCheck(settings, inspector);
    readers = new ReaderMarker(inspector, settings.topology().source().name());
    retries =
        new RetryBindings(settings.topology(), settings.retryExchange(), inspector::connection);
  }

  @Override
  public List<Finding> check() {
    List<Finding> findings = new ArrayList<>(new RabbitRouteCheck(settings, inspector).run());
    findings.addAll(permissions.run());
    findings.addAll(retries.check());
    return findings;
  }

  @Override
  public void create(QueueRef queue) {
    try {
      RabbitConnection connection = inspector.connection();
      if (inspector.find(queue.name()) == null) {
        String model = settings.topology().source().name();
        QueueDeclaration source =
            Objects.requireNonNullElse(inspector.find(model), QueueDeclaration.BLANK);
        if (!source.known()) {
          throw BrokerException.needsOperator(
              "Cannot create queue %s like %s, which does not show its settings; %s."
                  .formatted(queue.name(), model, source.unknownReason()),
              null);
        }
        QueueTemplate.of(queue, settings, source, connection.serverMajorVersion())
            .declare(connection, queue.name());
      }
      QueueTemplate.bind(connection, settings.exchangeFor(queue.name()), queue.name());
    } catch (IOException e) {
      throw RabbitErrors.during("create queue " + queue.name(), e);
    }
  }

  @Override
  public Source source(QueueRef queue) {
    QueueDeclaration declaration = inspector.declaration(queue.name());
    // The broker would accept the consumer, and deliver nothing.
    if (declaration.mayBeQuorum() && inspector.measure(queue.name()).mayHaveTimedOut()) {
      throw RabbitErrors.leaderless(queue.name());
    }
    return read(queue, Subscription.ConsumeOptions.of(queue.name()), declaration);
  }

  @Override
  public Source backlog(QueueRef queue) {
    if (inspector.declaration(queue.name()).hasSingleActiveConsumer()
        && inspector.measure(queue.name()).consumers() > 0) {
      throw new BrokerException(
          "Queue %s delivers only to its single active consumer; stop its consumers, and its backlog will be reclaimed."
              .formatted(queue.name()));
    }

    List<Supplier<Source>> openers = new ArrayList<>(List.of(() -> reclaim(queue)));
    try {
      waits(queue)
          .count(inspector)
          .forEach(
              (name, counts) -> {
                if (counts.ready() > 0) {
                  QueueRef retries = QueueRef.named(name);
                  requireReadable(retries);
                  openers.add(() -> reclaim(retries));
                }
              });
    } catch (BrokerException e) {
      // Retries that are out of reach must not hold up the rest. They fail a later pass.
      if (!e.isDenied() || inspector.measure(queue.name()).ready() == 0) {
        throw e;
      }
    }
    return new RoundRobinSource(openers);
  }

  private void requireReadable(QueueRef queue) {
    List<Finding> denied = permissions.toRead(queue);
    if (!denied.isEmpty()) {
      throw BrokerException.denied(denied.get(0).text(), null);
    }
  }

  private Source reclaim(QueueRef queue) {
    UnaryOperator<RabbitMessage> original =
        message -> FailureHistory.beforeRouting(FailureHistory.beforeRetries(message), settings);
    return read(
        queue,
        new Subscription.ConsumeOptions(queue.name(), RECLAIM_PRIORITY, original),
        inspector.declaration(queue.name()));
  }

  private WaitQueues waits(QueueRef queue) {
    return waits.computeIfAbsent(queue, unused -> new WaitQueues(queue.name()));
  }

  private Source read(
      QueueRef queue, Subscription.ConsumeOptions options, QueueDeclaration declaration) {
    DeliveryLimit limit = inspector.deliveryLimit(queue.name(), declaration);
    ConfirmingPublisher publisher = publisher("publisher");
    try {
      boolean routing = queue.equals(settings.topology().source());
      if (routing) {
        publisher.connect();
      }
      boolean marked = routing && settings.topology().orderRequested() && declaration.mayBeQuorum();
      return new RabbitSource(
          settings,
          options,
          declaration,
          limit,
          publisher,
          marked ? readers : null,
          routing ? retries : null);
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
    Duration time = settings.drainedAfter().plus(uncountedDelay(queue));
    return new EmptyForDuration(() -> probe(queue, /* mayTake= */ true), time);
  }

  @Override
  public Duration uncountedDelay(QueueRef queue) {
    Duration stated = Objects.requireNonNullElse(settings.delayedRetryMax(), Duration.ZERO);
    return Collections.max(List.of(stated, inspector.declaration(queue.name()).retryDelay()));
  }

  @Override
  public @Nullable String doubtAboutRetries(QueueRef queue) {
    return inspector.hidesRetryDelay(inspector.declaration(queue.name()))
        ? "queue %s %s".formatted(queue.name(), RabbitRouteCheck.HIDDEN_RETRY_DELAY)
        : null;
  }

  @Override
  public @Nullable String doubtAboutDeleting(QueueRef queue) {
    String name = queue.name();
    boolean laravel = settings.topology().format() == Format.LARAVEL;
    String waiting = laravel ? LaravelDelayQueues.findWaiting(inspector, name) : null;
    return waiting == null
        ? doubtAboutRetries(queue)
        : "queue %s holds jobs that are not due yet".formatted(waiting);
  }

  @Override
  public RetryWatch watchRetries(QueueRef queue) {
    return uncountedDelay(queue).isZero()
        ? RetryWatch.NONE
        : new DelayedRetryWatch(settings, queue.name(), RECLAIM_PRIORITY - 1);
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new RabbitLatch(inspector, settings.virtualHost(), queue.name());
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    QueueDeclaration declaration = inspector.declaration(dlq.name());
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
    return new RabbitDeadLetters(
        settings, dlq.name(), inspector, size, declaration, publisher("dead letters"));
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return new DebouncedDepthCounter(() -> probe(dlq), SETTLING, Clock.systemUTC());
  }

  /** Judges by the consumer count, since AMQP does not show what consumers hold. */
  @Override
  public boolean isHeld(QueueRef queue) {
    Integer consumers = probe(queue, /* mayTake= */ true).consumers();
    if (consumers == null) {
      throw RabbitErrors.leaderless(queue.name());
    }
    return inspector.declaration(queue.name()).mayBeQuorum()
        ? readers.mayHold(consumers)
        : consumers > 0;
  }

  @Override
  public QueueState probe(QueueRef queue) {
    // A message that is taken and returned could be overtaken by the next.
    boolean inOrder =
        settings.topology().orderRequested()
            && (isLiveSide(queue) || queue.equals(settings.topology().source()));
    return probe(queue, !inOrder);
  }

  private boolean isLiveSide(QueueRef queue) {
    return queue.equals(settings.topology().legacy())
        || queue.equals(settings.topology().candidate());
  }

  private QueueState probe(QueueRef queue, boolean mayTake) {
    QueueStateEstimator.Counts counts = inspector.measure(queue.name());
    Long delayed = isLiveSide(queue) ? waitingRetries(queue, counts) : null;
    QueueState state = estimator(queue.name()).read(counts, inspector.knowsAsClassic(queue.name()));
    if (counts.isBlank() && state.isEmpty() && !inspector.confirmsEmpty(queue.name(), mayTake)) {
      state = QueueStateEstimator.UNKNOWN;
    }
    return new QueueState(state.ready(), delayed, null, state.consumers(), state.age());
  }

  /** Fails rather than let a side whose retries are forbidden look empty. */
  private @Nullable Long waitingRetries(QueueRef side, QueueStateEstimator.Counts counts) {
    try {
      return waits(side).waiting(inspector, counts.consumers());
    } catch (BrokerException e) {
      if (e.isDenied() && counts.ready() > 0) {
        return null;
      }
      // A denial would say that the side itself is unusable, and so need not be waited for.
      throw e.isDenied() ? new BrokerException(String.valueOf(e.getMessage()), e) : e;
    }
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return RabbitMessage.restore(body, metadata);
  }

  @Override
  public void close() {
    inspector.close();
  }

  private ConfirmingPublisher publisher(String purpose) {
    return new ConfirmingPublisher(settings, purpose, queue -> estimator(queue).ages());
  }

  private QueueStateEstimator estimator(String queue) {
    return estimators.computeIfAbsent(queue, name -> new QueueStateEstimator());
  }
}
