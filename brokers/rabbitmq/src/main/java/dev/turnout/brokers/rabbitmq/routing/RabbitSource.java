package dev.turnout.brokers.rabbitmq.routing;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.ConfirmingPublisher;
import dev.turnout.brokers.rabbitmq.client.DeliveryBuffer;
import dev.turnout.brokers.rabbitmq.client.Publication;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.rabbitmq.client.Subscription;
import dev.turnout.brokers.rabbitmq.inspection.DeliveryLimit;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes a queue, and acknowledges a batch when it is settled. It never nacks: a failed send is
 * retried from memory.
 *
 * <p>It takes one message at a time until it has settled one that is far from the delivery limit.
 * An outage or a restart loop then counts against only the first message, which is parked just
 * before it reaches the limit. After that the prefetch is raised to suit the messages' size, since
 * the broker loads all that is prefetched into its own memory.
 */
public final class RabbitSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(RabbitSource.class);

  /** A hold cancels the subscription only after this, as that can requeue deliveries in flight. */
  private static final Duration CANCEL_AFTER = Duration.ofSeconds(2);

  private static final int BATCH_MESSAGES = 500;

  private final RabbitSettings settings;
  private final Subscription.ConsumeOptions options;
  private final String queue;
  private final DeliveryLimit limit;

  /** A cancel would delete the queue, or make another router active while we hold messages. */
  private final boolean staysSubscribed;

  /**
   * A quorum queue with no delivery limit requeues at the back the deliveries that are in flight
   * during a cancel. Those of a closed connection stay in front.
   */
  private final boolean cancelReorders;

  private final ConfirmingPublisher publisher;
  private final @Nullable RetryBindings retries;
  private final DeliveryBuffer buffer = new DeliveryBuffer();
  private final Deque<RabbitBatch> open = new ArrayDeque<>();
  private final Stopwatch held = new Stopwatch();
  private final RabbitConnection connection;
  private final Channel channel;
  private Subscription subscription;
  private int prefetch;

  private boolean stopped;
  private boolean warned;
  private long fetchedTag;
  private long lastWantedTag = Long.MAX_VALUE;

  /** A step on the channel, any failure of which ends this source. */
  private interface Step {
    void run() throws IOException;
  }

  /**
   * @param readers marks the connection as a router's; null if no mark is needed
   * @param retries null unless the queue is the route's source
   */
  public RabbitSource(
      RabbitSettings settings,
      Subscription.ConsumeOptions options,
      QueueDeclaration declaration,
      DeliveryLimit limit,
      ConfirmingPublisher publisher,
      @Nullable ReaderMarker readers,
      @Nullable RetryBindings retries) {
    this.settings = settings;
    this.options = options;
    queue = options.queue();
    this.limit = limit;
    this.publisher = publisher;
    this.retries = retries;
    staysSubscribed = declaration.hasSingleActiveConsumer() || declaration.autoDelete();
    cancelReorders =
        settings.topology().orderRequested() && declaration.mayBeQuorum() && !limit.exists();
    prefetch = staysSubscribed ? settings.prefetch() : 1;
    connection = RabbitConnector.open(settings, "consumer");
    connection.frameHandler().whenCaughtUp(buffer::wakeTaker);
    try {
      if (readers != null) {
        readers.mark(connection);
      }
      channel = connection.channel();
      channel.addShutdownListener(signal -> buffer.fail(lost(signal)));
      subscription =
          Subscription.start(channel, options, prefetch, connection.frameHandler(), buffer);
    } catch (IOException | ShutdownSignalException e) {
      connection.close();
      throw lost(e);
    }
  }

  @Override
  public @Nullable Batch fetch(Duration wait) {
    held.reset();
    // Waiting for the buffer to empty keeps one prefetch from adding to another.
    if (!stopped && subscription.isCancelled() && buffer.unsettled() == 0) {
      attempt(this::resubscribe);
    }
    List<RabbitMessage> messages =
        buffer.take((int) Math.min(BATCH_MESSAGES, lastWantedTag - fetchedTag), wait);
    if (messages.isEmpty()) {
      return null;
    }
    warnOfReturns(messages.get(0));
    fetchedTag += messages.size();
    open.add(new RabbitBatch(messages, fetchedTag));
    return open.getLast();
  }

  @Override
  public void hold() {
    buffer.requireAlive();
    held.runWhile(true);
    if (!staysSubscribed && !cancelReorders && held.isOver(CANCEL_AFTER)) {
      attempt(subscription::cancel);
    }
  }

  @Override
  public void stop() {
    stopped = true;
    if (cancelReorders) {
      lastWantedTag = buffer.lastTag();
      return;
    }
    attempt(subscription::cancel);
    if (!buffer.isFull()) {
      subscription.awaitEnd(CANCEL_AFTER);
    }
  }

  @Override
  public void close() {
    try {
      for (RabbitBatch unsettled : open) {
        unsettled.acknowledgeConfirmed();
      }
    } catch (IOException | ShutdownSignalException e) {
      LOG.debug("Confirmed messages go back to the queue", e);
    }
    open.clear();
    buffer.fail(new BrokerException("Queue " + queue + " is no longer being read."));
    connection.close();
    publisher.close();
  }

  private void resubscribe() throws IOException {
    if (!subscription.awaitEnd(RabbitConnector.CALL_TIMEOUT)) {
      throw new IOException(new TimeoutException());
    }
    if (buffer.unsettled() == 0) {
      subscription =
          Subscription.start(channel, options, prefetch, connection.frameHandler(), buffer);
    }
  }

  private void warnOfReturns(Message first) {
    long returns = warned ? 0 : DeliveryLimit.timesReturned(first);
    if (returns > 1) {
      warned = true;
      LOG.warn(
          "A message has gone back to queue {} {} times, which counts toward any delivery limit.",
          queue,
          returns);
    }
  }

  private void attempt(Step step) {
    buffer.requireAlive();
    try {
      step.run();
    } catch (IOException | ShutdownSignalException e) {
      buffer.fail(lost(e));
      buffer.requireAlive();
    }
  }

  private BrokerException lost(Throwable cause) {
    return RabbitErrors.during("read queue " + queue, cause);
  }

  private final class RabbitBatch implements Batch {
    private final List<RabbitMessage> messages;
    private final long lastTag;

    /** Publications that timed out but may yet be answered. Writing them again would duplicate. */
    private final Map<Message, Publication> unanswered =
        Collections.synchronizedMap(new IdentityHashMap<>(1));

    private final Set<Message> exhausted =
        Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>(1)));
    private final Queue<Message> confirmed = new ConcurrentLinkedQueue<>();

    RabbitBatch(List<RabbitMessage> messages, long lastTag) {
      this.messages = messages;
      this.lastTag = lastTag;
    }

    @Override
    public List<Message> messages() {
      return Collections.unmodifiableList(messages);
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Send> sends) {
      try {
        buffer.requireAlive();
      } catch (BrokerException e) {
        return CompletableFuture.failedFuture(e);
      }
      List<Publication> all = new ArrayList<>(sends.size());
      List<Publication> fresh = new ArrayList<>(sends.size());
      for (Send send : sends) {
        String destination = send.destination().name();
        Publication publication = unanswered.remove(send.message());
        if (publication == null || !publication.queue().equals(destination)) {
          RabbitMessage message = RabbitMessage.of(send.message(), destination);
          String unready = retries == null ? null : retries.prepareFor(message);
          if (unready == null) {
            publication = Publication.of(message.revised(send.revision()), destination, settings);
            fresh.add(publication);
          } else {
            publication = Publication.ended(destination, new SendResult.Refused(unready));
          }
        }
        all.add(publication);
      }
      publisher.write(fresh);
      CompletableFuture<List<SendResult>> ended =
          publisher
              .results(all)
              .thenApply(
                  results ->
                      IntStream.range(0, all.size())
                          .mapToObj(i -> review(sends.get(i).message(), all.get(i), results.get(i)))
                          .toList());
      var unused = ended.thenRun(buffer::interruptWait);
      return ended;
    }

    private SendResult review(Message message, Publication publication, SendResult result) {
      if (result instanceof SendResult.Confirmed) {
        confirmed.add(message);
        return result;
      }
      if (result instanceof SendResult.Unfit) {
        return result;
      }
      SendResult answer = result;
      if (result instanceof SendResult.Unknown late
          && !late.equals(publication.result().getNow(null))) {
        unanswered.put(message, publication);
        answer = new SendResult.Pending(late.reason());
      }
      // The first failure is passed on as it is, so that the caller knows of a possible arrival.
      if (!limit.isExhaustedBy(message) || exhausted.add(message)) {
        return answer;
      }
      return new SendResult.Unfit(
          "Queue %s has not taken the message, and it has used %d of the %d returns that %s allows."
              .formatted(
                  publication.queue(),
                  DeliveryLimit.timesReturned(message),
                  limit.returns(),
                  queue));
    }

    @Override
    public CompletableFuture<Boolean> settle() {
      if (!equals(open.poll())) {
        throw new IllegalStateException("Batches must be settled once each, in the order fetched");
      }
      try {
        attempt(this::acknowledge);
        return CompletableFuture.completedFuture(true);
      } catch (BrokerException e) {
        return CompletableFuture.failedFuture(e);
      }
    }

    private void acknowledge() throws IOException {
      widenPrefetch();
      channel.basicAck(lastTag, /* multiple= */ true);
      buffer.release(messages);
    }

    /** Acknowledges the confirmed messages, so that stopping in an outage does not repeat them. */
    void acknowledgeConfirmed() throws IOException {
      Set<Message> delivered = Collections.newSetFromMap(new IdentityHashMap<>());
      delivered.addAll(confirmed);
      for (int i = 0; i < messages.size(); i++) {
        if (delivered.contains(messages.get(i))) {
          channel.basicAck(lastTag - messages.size() + 1 + i, /* multiple= */ false);
        }
      }
    }

    /** Raising it takes a new subscription, so this waits until no delivery can be in flight. */
    private void widenPrefetch() throws IOException {
      if (prefetch == settings.prefetch()
          || buffer.unsettled() < prefetch
          || limit.isHalfUsedBy(messages.get(0))) {
        return;
      }
      long bytes = messages.stream().mapToLong(Message::sizeBytes).sum();
      long fitting =
          Math.min(settings.prefetch(), DeliveryBuffer.mostBytes() * messages.size() / bytes);
      if (fitting >= Math.min(settings.prefetch(), 2 * prefetch)) {
        prefetch = (int) fitting;
        subscription.cancel();
      }
    }
  }
}
