package dev.turnout.brokers.rabbitmq.intake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.ConfirmingPublisher;
import dev.turnout.brokers.rabbitmq.client.Publication;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.rabbitmq.client.SingleAckConsumer;
import dev.turnout.brokers.rabbitmq.deadletters.FailureHistory;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.inspection.RabbitPermissionCheck;
import dev.turnout.brokers.rabbitmq.inspection.RabbitQueueInspector;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.formats.LaravelHeader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a worker its jobs from a queue. It never nacks: it publishes a retry or a dead letter, and
 * acknowledges the delivery once that is confirmed.
 */
public final class RabbitIntake implements Intake {
  private static final Logger LOG = LoggerFactory.getLogger(RabbitIntake.class);
  private static final Duration CONFIRM_WAIT = Duration.ofMillis(500);
  private static final int WIDEST_PREFETCH = 65_535;

  /** A redelivery this soon after reconnecting is due to the outage, and counts as no crash. */
  private static final Duration AFTER_RECONNECTING = Duration.ofSeconds(30);

  private final RabbitSettings settings;
  private final WorkerSpec spec;
  private final String queue;
  private final WaitQueues waits;
  private final ConfirmingPublisher publisher;
  private final RabbitCrashCounter crashCounter;
  private final Stopwatch sinceReconnected = new Stopwatch();
  private final Map<RabbitClaim, Publication> publishing = new HashMap<>();

  /** Retries that their wait queue refused, and when they are due. */
  private final Map<RabbitClaim, Long> localRetries = new HashMap<>();

  private @Nullable SingleAckConsumer consumer;
  private boolean delays;

  public RabbitIntake(RabbitSettings settings, WorkerSpec spec) {
    this.settings = settings;
    this.spec = spec;
    queue = spec.queue().name();
    waits = new WaitQueues(queue);
    crashCounter = new RabbitCrashCounter(settings, queue);
    publisher =
        new ConfirmingPublisher(settings, "worker publisher", name -> new QueueAgeEstimator());
  }

  @Override
  public void open() {
    try (RabbitQueueInspector inspector = new RabbitQueueInspector(settings)) {
      QueueDeclaration declaration = existing(inspector, spec.queue());
      if (spec.dlq() != null) {
        existing(inspector, spec.dlq());
        for (Finding denied : new RabbitPermissionCheck(settings, inspector).toSend(spec.dlq())) {
          throw BrokerException.needsOperator(denied.text(), null);
        }
      }
      // A shadow needs them only for tasks that are not due, which consumer_timeout would take
      // back.
      if (spec.dlq() != null || spec.format() == Format.CELERY) {
        delays = waits.arePossible() && declareWaits(inspector.connection());
      }
      // With a single active consumer, resubscribing would lose our turn, so prefetch all claims.
      boolean single = declaration.hasSingleActiveConsumer();
      int prefetch = Math.min(WIDEST_PREFETCH, single ? spec.capacity() : spec.concurrency());
      consumer = new SingleAckConsumer(settings, "worker", queue, prefetch, !single);
    }
  }

  private QueueDeclaration existing(RabbitQueueInspector inspector, QueueRef wanted) {
    QueueDeclaration declaration = inspector.find(wanted.name());
    if (declaration == null) {
      throw BrokerException.needsOperator(settings.missing(wanted.name()), null);
    }
    return declaration;
  }

  private boolean declareWaits(RabbitConnection connection) {
    try {
      waits.declare(connection);
      return true;
    } catch (IOException e) {
      BrokerException failure = RabbitErrors.during("declare the queues " + queue + ".retry.*", e);
      if (!CloseReply.in(e).isAboutChannel()) {
        throw failure;
      }
      LOG.warn("{} Retries wait in this worker instead.", failure.getMessage());
      return false;
    }
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    if (consumer == null) {
      open();
      sinceReconnected.start();
    }
    SingleAckConsumer current = requireNonNull(consumer);
    List<Claim> claims = due(most);
    if (claims.isEmpty()) {
      onConsumer(() -> current.take(most, wait).forEach(item -> claims.add(claim(current, item))));
    }
    return claims;
  }

  private RabbitClaim claim(SingleAckConsumer from, SingleAckConsumer.Item item) {
    boolean suspicious = item.redelivered() && !sinceReconnected.isUnder(AFTER_RECONNECTING);
    RabbitCrashCounter.CrashCount crashCount =
        suspicious ? crashCounter.new CrashCount(item.message()) : null;
    return new RabbitClaim(from, item, FailureHistory.attempt(item.message()), crashCount);
  }

  private List<Claim> due(int most) {
    localRetries.keySet().removeIf(RabbitClaim::isLost);
    long now = System.nanoTime();
    List<RabbitClaim> due =
        localRetries.entrySet().stream()
            .filter(rest -> now - rest.getValue() >= 0)
            .map(Map.Entry::getKey)
            .limit(most)
            .toList();
    due.forEach(localRetries::remove);
    return new ArrayList<>(due);
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    return ShadowMark.inHeaders(taken, queue);
  }

  @Override
  public void keepAlive() {
    if (consumer != null) {
      onConsumer(consumer::requireAlive);
    }
  }

  @Override
  public boolean supportsDelayedRetry() {
    return delays && spec.dlq() != null;
  }

  @Override
  public boolean supportsUnrunRetry() {
    return delays;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    publishing.keySet().removeIf(RabbitClaim::isLost);
    List<Settlement> moves = new ArrayList<>();
    List<Publication> fresh = new ArrayList<>();
    for (Settlement settlement : settlements) {
      RabbitClaim claim = (RabbitClaim) settlement.claim();
      if (claim.settled || claim.isLost()) {
        continue;
      }
      if (settlement instanceof Settlement.Finish) {
        acknowledge(claim);
      } else {
        moves.add(settlement);
      }
    }
    for (Settlement move : moves) {
      RabbitClaim claim = (RabbitClaim) move.claim();
      if (!publishing.containsKey(claim) && publisher.stall() == null) {
        Publication publication = publication(claim, move);
        publishing.put(claim, publication);
        fresh.add(publication);
      }
    }
    if (!fresh.isEmpty()) {
      publisher.write(fresh);
      publisher
          .results(fresh)
          .completeOnTimeout(List.of(), CONFIRM_WAIT.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
    return moves.stream()
        .filter(move -> !settleIfAnswered((RabbitClaim) move.claim(), move))
        .toList();
  }

  private Publication publication(RabbitClaim claim, Settlement move) {
    // The broker refuses a message that names another login, unless ours is an impersonator.
    String user = claim.message.property("user_id");
    RabbitSettings.UserId place =
        user == null || user.equals(requireNonNullElse(settings.url().user(), "guest"))
            ? RabbitSettings.UserId.KEEP
            : settings.userId();
    if (move instanceof Settlement.Retry retry) {
      Duration delay = retry.unrun() ? step(retry.delay()) : retry.delay();
      int made = retry.unrun() ? claim.attempt - 1 : claim.attempt;
      return Publication.of(
          FailureHistory.forRetry(claim.message, made, delay), waits.forDelay(delay), "", place);
    }
    RabbitMessage letter =
        claim.tooLargeWithMarks
            ? claim.message.with(AmqpProperty.EXPIRATION, null)
            : FailureHistory.deadLetter(claim.message, ((Settlement.Bury) move).marks());
    return Publication.of(letter, requireNonNull(spec.dlq()).name(), "", place);
  }

  /** A job that is not due waits in equal steps, so that it is never behind a longer delay. */
  private static Duration step(Duration untilDue) {
    long seconds = untilDue.toSeconds();
    return Duration.ofSeconds(seconds >= 100 ? 100 : seconds >= 10 ? 10 : 1);
  }

  /** Handles the broker's answer to a retry or dead letter. False while the claim is unsettled. */
  private boolean settleIfAnswered(RabbitClaim claim, Settlement move) {
    Publication publication = publishing.get(claim);
    if (publication == null || !publication.result().isDone()) {
      return false;
    }
    publishing.remove(claim);
    SendResult result = publication.result().join();
    if (result instanceof SendResult.Confirmed) {
      acknowledge(claim);
    } else if (move instanceof Settlement.Retry retry && !(result instanceof SendResult.Unknown)) {
      LOG.warn(
          "Queue {} did not take a retry ({}). Retries wait in this worker instead.",
          publication.queue(),
          result);
      delays = false;
      claim.settled = true;
      int attempt = retry.unrun() ? claim.attempt : claim.attempt + 1;
      long delayNanos = retry.unrun() ? 0 : retry.delay().toNanos();
      localRetries.put(
          new RabbitClaim(claim.consumer, claim.item, attempt, null),
          System.nanoTime() + delayNanos);
    } else {
      claim.tooLargeWithMarks |= result instanceof SendResult.Unfit;
    }
    return claim.settled;
  }

  private void acknowledge(RabbitClaim claim) {
    onConsumer(() -> claim.consumer.acknowledge(claim.item));
    claim.settled = true;
  }

  /** Closes the consumer on failure, so that its claims are lost and the next take reconnects. */
  private void onConsumer(Runnable step) {
    try {
      step.run();
    } catch (BrokerException e) {
      requireNonNull(consumer).close();
      consumer = null;
      throw e;
    }
  }

  @Override
  public void close() {
    try (publisher;
        crashCounter;
        SingleAckConsumer closing = consumer) {
      publishing.forEach(
          (claim, publication) -> {
            if (!claim.isLost()
                && publication.result().isDone()
                && publication.result().join() instanceof SendResult.Confirmed) {
              claim.consumer.acknowledge(claim.item);
            }
          });
    } catch (BrokerException e) {
      LOG.debug("Confirmed messages go back to the queue", e);
    }
  }

  private static final class RabbitClaim implements Claim {
    private final SingleAckConsumer consumer;
    private final SingleAckConsumer.Item item;
    private final RabbitMessage message;
    private final int attempt;
    private final RabbitCrashCounter.@Nullable CrashCount crashCount;
    private boolean settled;
    private boolean tooLargeWithMarks;

    RabbitClaim(
        SingleAckConsumer consumer,
        SingleAckConsumer.Item item,
        int attempt,
        RabbitCrashCounter.@Nullable CrashCount crashCount) {
      this.crashCount = crashCount;
      this.consumer = consumer;
      this.item = item;
      this.attempt = attempt;
      message = FailureHistory.beforeRetries(item.message());
    }

    @Override
    public Message message() {
      return message;
    }

    @Override
    public int attempt() {
      return attempt + frameworkAttempts();
    }

    @Override
    public int frameworkAttempts() {
      return requireNonNullElse(LaravelHeader.attempts(message), 0);
    }

    @Override
    public int crashes() {
      return crashCount == null ? 0 : crashCount.crashes();
    }

    @Override
    public void beforeHandler() {
      if (crashCount != null) {
        crashCount.hold();
      }
    }

    @Override
    public void afterHandler() {
      if (crashCount != null) {
        crashCount.erase();
      }
    }

    @Override
    public boolean isLost() {
      return !consumer.isAlive();
    }
  }
}
