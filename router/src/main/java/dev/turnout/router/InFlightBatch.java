package dev.turnout.router;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.Backoff;
import dev.turnout.config.Split;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.router.shadow.ShadowCopy;
import dev.turnout.router.shadow.ShadowLane;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One batch, from the choice of sides until each message is confirmed, parked or gone. */
final class InFlightBatch {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  private static final List<Side> LIVE = List.of(Side.LEGACY, Side.CANDIDATE);

  /**
   * What all batches from one queue share.
   *
   * @param reclaiming whether the batches come from the candidate's queue, and all go to legacy
   */
  record Context(
      Topology topology,
      JobReader reader,
      boolean ordered,
      boolean oneSendPerKey,
      QueueInspection inspection,
      Map<Side, DestinationBreaker> breakers,
      RouteRecorder recorder,
      RouteCounters counters,
      UnrecordedSends unrecorded,
      ShadowLane lane,
      boolean reclaiming) {

    DestinationBreaker breaker(Side side) {
      return requireNonNull(breakers.get(side));
    }

    /** Why nothing may be fetched, or null. A reclaim needs legacy's queue but not the source. */
    @Nullable String obstacle() {
      return reclaiming ? inspection.error(topology.legacy()) : inspection.obstacle();
    }
  }

  private static final class Item {
    final Message message;
    final Job job;
    SideChoice choice;
    boolean done;
    boolean possiblyStored;
    boolean pending;
    @Nullable String unfit;

    Item(Message message, Job job, SideChoice choice) {
      this.message = message;
      this.job = job;
      this.choice = choice;
    }
  }

  private final Batch batch;
  private final Context route;
  private final Backoff backoff = new Backoff(FIRST_PAUSE, LONGEST_PAUSE, 0.5);
  private final List<Item> open;
  private List<Item> sent = List.of();
  private @Nullable CompletableFuture<List<SendResult>> results;
  private long sentNanos;
  private Split split;
  private Instant sentAt = Instant.EPOCH;
  private long retryAt = System.nanoTime();
  private @Nullable String problem;
  private List<RoutedMessage> entries;
  private List<ShadowCopy> copies = new ArrayList<>();

  InFlightBatch(Batch batch, List<Job> jobs, Context route, Split split) {
    this.batch = batch;
    this.route = route;
    this.split = split;
    List<Message> messages = batch.messages();
    open = new ArrayList<>(messages.size());
    entries = new ArrayList<>(messages.size());
    for (int i = 0; i < messages.size(); i++) {
      Message message = messages.get(i);
      Job job = jobs.get(i);
      open.add(
          new Item(
              message,
              job,
              route.reclaiming() ? SideChoice.RECLAIMED : SideChoice.of(job, message, split)));
    }
  }

  /** Handles finished sends and starts those that are due, without waiting for any. */
  void advance(RouteDirective directive) {
    Split current = directive.mode().pauses() ? split : directive.split();
    while (!open.isEmpty()) {
      if (results != null) {
        if (!results.isDone()) {
          return;
        }
        List<SendResult> ended = results.join();
        results = null;
        applyResults(sent, ended);
        // The batch lives until its commit, and the garbage collector would keep copying these.
        sent = List.of();
      } else if (!current.equals(split)) {
        split = current;
        retryAt = System.nanoTime();
        open.forEach(this::reconsider);
      } else if (System.nanoTime() - retryAt < 0 || isIdle(directive)) {
        return;
      } else {
        send(directive);
      }
    }
  }

  /** Whether no send is under way, and the directive allows no further one. */
  boolean isIdle(RouteDirective directive) {
    return results == null
        && (open.isEmpty()
            || (directive.mode() != RouteDirective.Mode.ROUTE && due(directive).isEmpty()));
  }

  private List<Item> due(RouteDirective directive) {
    if (!directive.mode().consumes()) {
      // Another router may have taken over, and a send could overtake its handover or reclaim.
      return List.of();
    }
    List<Item> due = new ArrayList<>(route.oneSendPerKey() ? firstOfEachKey() : open);
    if (directive.mode() == RouteDirective.Mode.PAUSE_CANDIDATE) {
      due.removeIf(item -> item.choice.side() == Side.CANDIDATE);
    }
    return due;
  }

  /** When the send that is under way began, if that is before the given time. */
  long unansweredSince(long nanos) {
    return results != null && sentNanos - nanos < 0 ? sentNanos : nanos;
  }

  boolean isDone() {
    return open.isEmpty();
  }

  /** Why a message of this batch is waiting for a retry, or null. */
  @Nullable String problem() {
    return problem;
  }

  CompletableFuture<?> settle() {
    if (batch.stagesSends()) {
      route.unrecorded().begin(this, route.counters().now());
    }
    return batch
        .settle()
        .thenAccept(
            visible -> {
              if (visible) {
                publish();
              }
            })
        .whenComplete((settled, failure) -> route.unrecorded().end(this));
  }

  /**
   * Chooses again for a message that the candidate has not confirmed, even at the risk of a repeat,
   * so that a dead candidate cannot block a rollback. Legacy's messages never change sides.
   */
  private void reconsider(Item item) {
    if (item.choice.side() == Side.CANDIDATE && !item.pending) {
      item.choice = SideChoice.of(item.job, item.message, split);
      item.unfit = item.choice.side() == Side.CANDIDATE ? item.unfit : null;
    }
  }

  private void send(RouteDirective directive) {
    if (!parkUnfit()) {
      return;
    }
    List<Item> due = due(directive);
    for (Side side : LIVE) {
      withhold(due, side);
    }
    if (due.isEmpty()) {
      return;
    }
    List<Send> sends = new ArrayList<>(due.size());
    List<Side> sides = new ArrayList<>(due.size());
    for (Item item : due) {
      sides.add(item.choice.side());
      QueueRef queue = requireNonNull(route.topology().queue(item.choice.side()));
      // Reset the attempts that the candidate used up, or legacy would fail the job unrun.
      MessageEdit revision =
          route.reclaiming() ? AttemptReset.reset(route.topology().format(), item.message) : null;
      sends.add(new Send(item.message, queue, revision));
    }
    sent = due;
    sentNanos = System.nanoTime();
    sentAt = route.counters().now();
    if (!batch.stagesSends()) {
      route.unrecorded().begin(this, sentAt);
    }
    Thread thread = Thread.currentThread();
    try {
      results = batch.send(sends).whenComplete((ended, failure) -> recordRound(sides, ended));
    } catch (RuntimeException e) {
      recordRound(sides, null);
      throw e;
    }
    var unused = results.whenComplete((ended, failure) -> LockSupport.unpark(thread));
  }

  /** Skips sends to an unusable queue or past an open breaker, and treats them as refused. */
  private void withhold(List<Item> due, Side side) {
    DestinationBreaker breaker = route.breaker(side);
    String fault =
        side == Side.CANDIDATE ? route.inspection().unusable(route.topology().candidate()) : null;
    if (fault == null && breaker.isClosed()) {
      return;
    }
    List<Item> barred = due.stream().filter(item -> item.choice.side() == side).toList();
    int admitted = fault == null ? breaker.admit(barred.size()) : 0;
    due.removeAll(new HashSet<>(barred.subList(admitted, barred.size())));
    // While a probe is sent, the other messages wait for its result and do not fall back.
    if (admitted == 0 && !barred.isEmpty()) {
      String why = fault == null ? breaker.lastFailure() : fault;
      for (Item item : barred) {
        if (!fallBack(item)) {
          retryLater(takesNothing(side, why));
        }
      }
    }
  }

  /** Runs even if the batch is given up, so that no breaker opens without a counted failure. */
  private void recordRound(List<Side> sides, @Nullable List<SendResult> ended) {
    for (Side side : LIVE) {
      if (sides.contains(side)) {
        List<SendResult> own = new ArrayList<>();
        for (int i = 0; ended != null && i < sides.size(); i++) {
          if (sides.get(i) == side) {
            own.add(ended.get(i));
          }
        }
        for (SendResult result : own) {
          if (!(result instanceof SendResult.Confirmed || result instanceof SendResult.Gone)) {
            route.counters().failedSends(side, 1, SendResult.reasonOf(result));
          }
        }
        route.breaker(side).record(own);
      }
    }
  }

  /** Picks one message per key, so that a later message cannot overtake a refused one. */
  private List<Item> firstOfEachKey() {
    Set<String> keys = new HashSet<>();
    List<Item> first = new ArrayList<>();
    for (Item item : open) {
      if (item.job.key() == null && item.job.isUnread()) {
        // An unreadable message could have any key, so it is sent alone and in order.
        return first.isEmpty() ? List.of(item) : first;
      }
      if (item.job.key() == null || keys.add(item.job.key())) {
        first.add(item);
      }
    }
    return first;
  }

  private boolean parkUnfit() {
    for (Iterator<Item> items = open.iterator(); items.hasNext(); ) {
      Item item = items.next();
      if (item.unfit != null) {
        try {
          route.recorder().park(item.message, item.job, item.choice.side(), item.unfit);
        } catch (RuntimeException e) {
          retryLater(
              "a message that cannot be sent ("
                  + item.unfit
                  + ") could not be parked: "
                  + e.getMessage());
          return false;
        }
        route.counters().parked(item.job, item.unfit);
        items.remove();
      }
    }
    return true;
  }

  private void applyResults(List<Item> items, List<SendResult> ended) {
    String held = null;
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      SendResult result = ended.get(i);
      if (result instanceof SendResult.Confirmed confirmed) {
        confirm(item, confirmed);
      } else if (result instanceof SendResult.Gone) {
        item.done = true;
      } else if (!redirect(item, result)) {
        held = takesNothing(item.choice.side(), SendResult.reasonOf(result));
      }
    }
    open.removeIf(item -> item.done);
    if (!batch.stagesSends()) {
      publish();
      route.unrecorded().end(this);
    }
    if (held != null) {
      retryLater(held);
    } else if (System.nanoTime() - retryAt >= 0) {
      problem = null;
    }
  }

  private static String takesNothing(Side side, String why) {
    return "the " + side.label() + " side takes no messages: " + why;
  }

  private void confirm(Item item, SendResult.Confirmed confirmed) {
    item.done = true;
    RoutedMessage entry =
        new RoutedMessage(
            item.job, item.choice.side(), item.choice.reason(), confirmed.destinationId(), null);
    entries.add(entry);
    if (item.choice.mirrored()) {
      copies.add(new ShadowCopy(item.message, entry));
    }
  }

  /** Redirects a failed send to legacy or to parking. False if it must be retried on its side. */
  private boolean redirect(Item item, SendResult result) {
    item.pending = result instanceof SendResult.Pending;
    item.possiblyStored |= item.pending || result instanceof SendResult.Unknown;
    Side tried = item.choice.side();
    reconsider(item);
    if (item.choice.side() != tried || fallBack(item)) {
      return true;
    }
    if (result instanceof SendResult.Unfit unfit) {
      item.unfit = unfit.reason();
      return true;
    }
    return false;
  }

  private boolean fallBack(Item item) {
    boolean allowed =
        item.choice.side() == Side.CANDIDATE && !route.ordered() && !item.possiblyStored;
    item.choice = allowed ? item.choice.fallenBack() : item.choice;
    return allowed;
  }

  private void retryLater(String why) {
    problem = why;
    retryAt = System.nanoTime() + backoff.nextNanos();
  }

  /** Passes the sends that consumers can see to the ledger, and their copies to the shadow. */
  private void publish() {
    if (!entries.isEmpty()) {
      route.counters().routed(sentAt, entries);
      route.lane().offer(copies);
      entries = new ArrayList<>();
      copies = new ArrayList<>();
    }
  }
}
