package dev.turnout.brokers.rabbitmq;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Claim;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.Intake;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.SendLog;
import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Settlement;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.brokers.WorkerSpec;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a worker its jobs from a queue. It never nacks: it publishes a retry or a dead letter, and
 * acknowledges the delivery once that is confirmed.
 */
final class RabbitIntake implements Intake {
  private static final Logger LOG = LoggerFactory.getLogger(RabbitIntake.class);
  private static final Duration CONFIRM_WAIT = Duration.ofMillis(500);
  private static final int WIDEST_PREFETCH = 65_535;

  /** A redelivery this soon after reconnecting is due to the outage, and counts as no crash. */
  private static final Duration AFTER_RECONNECTING = Duration.ofSeconds(30);

  private final RabbitSettings settings;
  private final WorkerSpec spec;
  private final String queue;
  private final WaitQueues waits;
  private final Publisher publisher;
  private final CrashNotes notes;
  private final Stopwatch sinceReconnected = new Stopwatch();
  private final Map<Held, Publication> leaving = new HashMap<>();

  /** Retries that their wait queue refused, and when they are due. */
  private final Map<Held, Long> resting = new HashMap<>();

  private @Nullable Feed feed;
  private boolean delays;

  RabbitIntake(RabbitSettings settings, WorkerSpec spec) {
    this.settings = settings;
    this.spec = spec;
    queue = spec.queue().name();
    waits = new WaitQueues(queue);
    notes = new CrashNotes(settings, queue);
    publisher = new Publisher(settings, "worker publisher", name -> new SendLog());
  }

  @Override
  public void open() {
    try (Inspector inspector = new Inspector(settings)) {
      Declaration declaration = existing(inspector, spec.queue());
      if (spec.dlq() != null) {
        existing(inspector, spec.dlq());
        for (Finding denied : new PermissionCheck(settings, inspector).toSend(spec.dlq())) {
          throw BrokerException.needsOperator(denied.text(), null);
        }
        delays = waits.arePossible() && declareWaits(inspector.link());
      }
      // With a single active consumer, resubscribing would lose our turn, so prefetch all claims.
      boolean single = declaration.hasSingleActiveConsumer();
      int prefetch = Math.min(WIDEST_PREFETCH, single ? spec.capacity() : spec.concurrency());
      feed = new Feed(settings, "worker", queue, prefetch, !single);
    }
  }

  private Declaration existing(Inspector inspector, QueueRef wanted) {
    try {
      Declaration declaration = inspector.find(wanted.name());
      if (declaration == null) {
        throw BrokerException.needsOperator(RouteCheck.missing(wanted, settings), null);
      }
      return declaration;
    } catch (IOException e) {
      throw Failures.during("look at queue " + wanted.name(), e);
    }
  }

  private boolean declareWaits(Link link) {
    try {
      waits.declare(link);
      return true;
    } catch (IOException e) {
      BrokerException failure = Failures.during("declare the queues " + queue + ".retry.*", e);
      if (!Reply.in(e).isAboutChannel()) {
        throw failure;
      }
      LOG.warn("{} Retries wait in this worker instead.", failure.getMessage());
      return false;
    }
  }

  @Override
  public List<Claim> take(int most, Duration wait) {
    if (feed == null) {
      open();
      sinceReconnected.start();
    }
    Feed current = requireNonNull(feed);
    List<Claim> claims = due(most);
    if (claims.isEmpty()) {
      onFeed(() -> current.take(most, wait).forEach(item -> claims.add(claim(current, item))));
    }
    return claims;
  }

  private Held claim(Feed from, Feed.Item item) {
    boolean suspicious = item.redelivered() && !sinceReconnected.isUnder(AFTER_RECONNECTING);
    CrashNotes.Note note = suspicious ? notes.new Note(item.message()) : null;
    return new Held(from, item, History.attempt(item.message()), note);
  }

  private List<Claim> due(int most) {
    resting.keySet().removeIf(Held::isLost);
    long now = System.nanoTime();
    List<Held> due =
        resting.entrySet().stream()
            .filter(rest -> now - rest.getValue() >= 0)
            .map(Map.Entry::getKey)
            .limit(most)
            .toList();
    due.forEach(resting::remove);
    return due.stream()
        .map(held -> new Held(held.feed, held.item, held.attempt + 1, null))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  @Override
  public @Nullable String shadowMark(List<Claim> taken) {
    return ShadowMark.inHeaders(taken, queue);
  }

  @Override
  public void keep() {
    if (feed != null) {
      onFeed(feed::requireAlive);
    }
  }

  @Override
  public boolean delays() {
    return delays;
  }

  @Override
  public List<Settlement> settle(List<Settlement> settlements) {
    leaving.keySet().removeIf(Held::isLost);
    List<Settlement> moves = new ArrayList<>();
    List<Publication> fresh = new ArrayList<>();
    for (Settlement settlement : settlements) {
      Held held = (Held) settlement.claim();
      if (held.settled || held.isLost()) {
        continue;
      }
      if (settlement instanceof Settlement.Finish) {
        acknowledge(held);
      } else {
        moves.add(settlement);
      }
    }
    for (Settlement move : moves) {
      Held held = (Held) move.claim();
      if (!leaving.containsKey(held) && publisher.stall() == null) {
        Publication publication = publication(held, move);
        leaving.put(held, publication);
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
    return moves.stream().filter(move -> !conclude((Held) move.claim(), move)).toList();
  }

  private Publication publication(Held held, Settlement move) {
    // The broker refuses a message that names another login, unless ours is an impersonator.
    String user = held.message.property("user_id");
    RabbitSettings.UserId place =
        user == null || user.equals(requireNonNullElse(settings.url().user(), "guest"))
            ? RabbitSettings.UserId.KEEP
            : settings.userId();
    if (move instanceof Settlement.Retry retry) {
      return Publication.of(
          History.waiting(held.message, held.attempt, retry.delay()),
          waits.forDelay(retry.delay()),
          "",
          place);
    }
    RabbitMessage letter =
        held.tooLargeWithMarks
            ? held.message.with(Property.EXPIRATION, null)
            : History.dead(held.message, ((Settlement.Bury) move).marks());
    return Publication.of(letter, requireNonNull(spec.dlq()).name(), "", place);
  }

  /** Handles the broker's answer to a retry or dead letter. False while the claim is unsettled. */
  private boolean conclude(Held held, Settlement move) {
    Publication publication = leaving.get(held);
    if (publication == null || !publication.result().isDone()) {
      return false;
    }
    leaving.remove(held);
    SendResult result = publication.result().join();
    if (result instanceof SendResult.Confirmed) {
      acknowledge(held);
    } else if (move instanceof Settlement.Retry retry && !(result instanceof SendResult.Unknown)) {
      LOG.warn(
          "Queue {} did not take a retry ({}). Retries wait in this worker instead.",
          publication.queue(),
          result);
      delays = false;
      held.settled = true;
      resting.put(held, System.nanoTime() + retry.delay().toNanos());
    } else {
      held.tooLargeWithMarks |= result instanceof SendResult.Unfit;
    }
    return held.settled;
  }

  private void acknowledge(Held held) {
    onFeed(() -> held.feed.acknowledge(held.item));
    held.settled = true;
  }

  /** Closes the consumer on failure, so that its claims are lost and the next take reconnects. */
  private void onFeed(Runnable step) {
    try {
      step.run();
    } catch (BrokerException e) {
      requireNonNull(feed).close();
      feed = null;
      throw e;
    }
  }

  @Override
  public void close() {
    try (publisher;
        notes;
        Feed closing = feed) {
      leaving.forEach(
          (held, publication) -> {
            if (!held.isLost()
                && publication.result().isDone()
                && publication.result().join() instanceof SendResult.Confirmed) {
              held.feed.acknowledge(held.item);
            }
          });
    } catch (BrokerException e) {
      LOG.debug("Confirmed messages go back to the queue", e);
    }
  }

  private static final class Held implements Claim {
    private final Feed feed;
    private final Feed.Item item;
    private final RabbitMessage message;
    private final int attempt;
    private final CrashNotes.@Nullable Note note;
    private boolean settled;
    private boolean tooLargeWithMarks;

    Held(Feed feed, Feed.Item item, int attempt, CrashNotes.@Nullable Note note) {
      this.note = note;
      this.feed = feed;
      this.item = item;
      this.attempt = attempt;
      message = History.beforeRetries(item.message());
    }

    @Override
    public Message message() {
      return message;
    }

    @Override
    public int attempt() {
      return attempt;
    }

    @Override
    public int crashes() {
      return note == null ? 0 : note.crashes();
    }

    @Override
    public void enter() {
      if (note != null) {
        note.hold();
      }
    }

    @Override
    public void leave() {
      if (note != null) {
        note.erase();
      }
    }

    @Override
    public boolean isLost() {
      return !feed.isAlive();
    }
  }
}
