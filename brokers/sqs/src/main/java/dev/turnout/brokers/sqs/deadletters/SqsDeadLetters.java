package dev.turnout.brokers.sqs.deadletters;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.sqs.client.BatchPacker;
import dev.turnout.brokers.sqs.client.ReceiptHandleCalls;
import dev.turnout.brokers.sqs.client.ReceivedMessage;
import dev.turnout.brokers.sqs.client.SdkMapper;
import dev.turnout.brokers.sqs.client.SqsErrors;
import dev.turnout.brokers.sqs.client.SqsMessage;
import dev.turnout.brokers.sqs.client.SqsQueueAttributes;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.brokers.sqs.client.VisibilityLease;
import dev.turnout.brokers.sqs.client.VisibilityLeases;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

/** Pages through a dead-letter queue. SQS cannot browse, so letters stay hidden until close. */
public final class SqsDeadLetters implements DeadLetterReader {
  private static final Logger LOG = LoggerFactory.getLogger(SqsDeadLetters.class);

  /** Long, because every letter seen so far needs heartbeats to stay hidden. */
  private static final Duration LEASE = Duration.ofMinutes(2);

  private static final Duration DELETE_WITHIN = Duration.ofSeconds(20);

  /** How long to look for letters that SQS counts, since an empty reply does not disprove them. */
  private static final Duration SEARCH = Duration.ofSeconds(10);

  /** Shorter, since the letters behind those in flight are counted but cannot come. */
  private static final Duration FIFO_SEARCH = Duration.ofSeconds(3);

  /** The count lags, so it does not make one empty reply a proof. */
  private static final int FEWEST_EMPTY_POLLS = 2;

  private final Instant opened = Instant.now();
  private final QueueRef queue;
  private final SqsQueueAttributes attributes;
  private final SqsClient client;
  private final ReceiveMessageRequest request;
  private final VisibilityLeases leases;
  private final ScheduledExecutorService heartbeats =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("sqs-letters"));
  private final Map<String, VisibilityLease> seen = new HashMap<>();
  private long given;
  private boolean ended;

  public SqsDeadLetters(
      SqsClient client, QueueRef queue, String url, SqsQueueAttributes attributes) {
    this.client = client;
    this.queue = queue;
    this.attributes = attributes;
    leases =
        new VisibilityLeases(
            new ReceiptHandleCalls(client, url), queue, LEASE, /* expiring= */ false);
    // Without a wait, SQS asks only some of its servers.
    request = leases.receiving(BatchPacker.MOST_ENTRIES).waitTimeSeconds(1).build();

    var unused =
        heartbeats.scheduleWithFixedDelay(leases::startDueCalls, 0, 500, TimeUnit.MILLISECONDS);
  }

  @Override
  public long size() {
    // Letters that an earlier look has given back can still be counted as in flight.
    return requireNonNullElse(attributes.number(SqsQueueAttributes.READY), 0L)
        + requireNonNullElse(attributes.number(SqsQueueAttributes.IN_FLIGHT), 0L);
  }

  @Override
  public @Nullable String costOfLooking() {
    SqsQueueAttributes.Redrive redrive = attributes.redrive();
    return redrive == null
        ? null
        : "Each look at a letter is one of the %d receives after which the redrive policy of %s moves it on."
            .formatted(redrive.maxReceiveCount(), SqsQueueNames.bare(queue));
  }

  @Override
  public boolean hasOrder() {
    return false;
  }

  @Override
  public boolean keepsIds() {
    return true;
  }

  @Override
  public boolean holdsLetters() {
    return true;
  }

  @Override
  public List<DeadLetter> next() {
    List<DeadLetter> page = new ArrayList<>();
    boolean fifo = SqsQueueNames.isFifo(queue);
    Stopwatch searching = Stopwatch.started();
    for (int polls = 1; page.isEmpty() && !ended; polls++) {
      receive(page);
      given += page.size();
      boolean gaveUp = searching.isOver(fifo && given > 0 ? FIFO_SEARCH : SEARCH);
      ended = page.isEmpty() && polls >= FEWEST_EMPTY_POLLS && (given >= size() || gaveUp);
      if (ended && given < size()) {
        LOG.warn(
            "About {} more letters in {} stay unseen: {}.",
            size() - given,
            SqsQueueNames.bare(queue),
            fifo
                ? "a FIFO queue hides a group's later letters until the earlier ones are removed"
                : "SQS did not hand them out, or its count is out of date");
      }
    }
    return page;
  }

  private void receive(List<DeadLetter> page) {
    List<ReceivedMessage> deliveries;
    try {
      deliveries = SdkMapper.deliveries(client.receiveMessage(request));
    } catch (RuntimeException e) {
      throw SqsErrors.of("ReceiveMessage", queue, e);
    }
    for (ReceivedMessage delivery : deliveries) {
      SqsMessage letter = delivery.message();
      VisibilityLease lease = leases.add(letter.with(new byte[0], Map.of()), delivery.handle());
      Instant sent = letter.sentAt();
      if (lease != null
          && seen.put(letter.identity(), lease) == null
          && (sent == null || !sent.isAfter(opened))) {
        page.add(SqsMarks.read(letter, SqsQueueNames.isFifo(queue)));
      }
    }
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    leases.settle(letters.stream().map(letter -> requireNonNull(seen.get(letter.id()))).toList());
    leases.awaitSettlements(DELETE_WITHIN);
  }

  @Override
  public void close() {
    heartbeats.shutdownNow();
    leases.close();
  }
}
