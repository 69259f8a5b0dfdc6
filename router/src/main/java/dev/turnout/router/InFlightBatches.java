package dev.turnout.router;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.Causes;
import dev.turnout.common.LoggedRoute;
import dev.turnout.config.Split;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches, sends and settles the batches of one queue, in fetch order. For one thread. */
final class InFlightBatches {
  private static final Logger LOG = LoggerFactory.getLogger(InFlightBatches.class);
  private static final Duration BUSY_WAIT = Duration.ofMillis(2);
  private static final Duration HOLD_WAIT = Duration.ofMillis(20);
  private static final Duration HOLD_AFTER = Duration.ofMillis(300);

  private final Source source;
  private final InFlightBatch.Context route;
  private final Supplier<RouteDirective> directive;
  private final Deque<InFlightBatch> open = new ArrayDeque<>();
  private final Deque<CompletableFuture<?>> settling = new ArrayDeque<>();
  private final AtomicBoolean settlementsFail = new AtomicBoolean();
  private @Nullable FetchedBatch fetched;
  private @Nullable String problem;
  private long fetchedAt;
  private boolean settledAny;

  InFlightBatches(Source source, InFlightBatch.Context route, Supplier<RouteDirective> directive) {
    this.source = source;
    this.route = route;
    this.directive = directive;
  }

  /** Advances the open batches and fetches once. False if none was open and none arrived. */
  boolean runOnce(RouteDirective now, Duration idleWait) {
    // During a handover an unread batch counts as not fetched, so it gets the split that follows.
    if (now.mode() == RouteDirective.Mode.ROUTE) {
      readFetched(now.split());
    }
    advance(now);
    boolean busy = !open.isEmpty() || (fetched != null && fetched.problem() == null);
    boolean halted = problem != null || fetched != null || now.mode() != RouteDirective.Mode.ROUTE;
    if (halted || (busy && route.oneSendPerKey())) {
      // hold() can cost a round trip, so it is not called for a send that has only just begun.
      if (halted || System.nanoTime() - fetchedAt > HOLD_AFTER.toNanos()) {
        source.hold();
      }
      LockSupport.parkNanos(HOLD_WAIT.toNanos());
      return busy;
    }
    Batch batch = source.fetch(busy ? busyWait() : idleWait);
    if (batch != null) {
      fetchedAt = System.nanoTime();
      RouteDirective latest = directive.get();
      // The split in a pause directive applies only after the handover.
      fetched = new FetchedBatch(batch, route);
      readFetched((latest.mode() == RouteDirective.Mode.ROUTE ? latest : now).split());
      return true;
    }
    if (busy) {
      // A full source may return at once, so avoid spinning. A finished send ends this pause.
      LockSupport.parkNanos(100_000);
    }
    return busy;
  }

  private void readFetched(Split split) {
    InFlightBatch read = fetched == null ? null : fetched.read(split);
    if (read != null) {
      open.add(read);
      fetched = null;
    }
  }

  /** The fetch timeout grows while a send is open, so that a slow broker causes no busy loop. */
  private Duration busyWait() {
    long nanos = (System.nanoTime() - fetchedAt) / 8;
    return Duration.ofNanos(Math.min(HOLD_WAIT.toNanos(), Math.max(BUSY_WAIT.toNanos(), nanos)));
  }

  private void advance(RouteDirective now) {
    problem = null;
    for (InFlightBatch inFlight : open) {
      inFlight.advance(now);
      if (problem == null && !inFlight.isDone()) {
        problem = inFlight.problem();
      }
    }
    if (problem == null) {
      problem = route.obstacle();
    }
    if (problem == null && fetched != null && now.mode() == RouteDirective.Mode.ROUTE) {
      problem = fetched.problem();
    }
    while (!open.isEmpty() && open.getFirst().isDone()) {
      InFlightBatch inFlight = open.removeFirst();
      settling.add(inFlight.settle().whenComplete((done, failure) -> noteSettlement(failure)));
      settledAny = true;
    }
    settling.removeIf(CompletableFuture::isDone);
  }

  /** Logs only the first of consecutive failures, since a lost source fails every batch. */
  private void noteSettlement(@Nullable Throwable failure) {
    if (settlementsFail.getAndSet(failure != null) || failure == null) {
      return;
    }
    Throwable cause = Causes.unwrap(failure);
    LOG.atWarn()
        .setCause(cause instanceof BrokerException ? null : cause)
        .log(
            "Route {} could not settle a batch of {}, whose messages may be delivered again: {}",
            new LoggedRoute(route.topology().route()),
            route.reclaiming() ? "the candidate's backlog" : "its source",
            cause.getMessage());
  }

  /** Why nothing more is being fetched, if a destination or a schema registry is the cause. */
  @Nullable String problem() {
    return problem;
  }

  /** The {@link System#nanoTime} up to which every send has been answered. */
  long answeredUntil() {
    long nanos = System.nanoTime();
    for (InFlightBatch inFlight : open) {
      nanos = inFlight.unansweredSince(nanos);
    }
    return nanos;
  }

  boolean hasSettledAny() {
    return settledAny;
  }

  /** Whether all that was sent is visible to consumers, and nothing more will be sent. */
  boolean isIdle(RouteDirective now) {
    return settling.isEmpty()
        && (fetched == null || now.mode() != RouteDirective.Mode.ROUTE)
        && open.stream().allMatch(inFlight -> inFlight.isIdle(now));
  }

  /** Routes the messages already received, within the limit. The rest returns to the broker. */
  void finish(Duration limit) {
    source.stop();
    long deadline = System.nanoTime() + limit.toNanos();
    boolean busy = true;
    while (busy && System.nanoTime() - deadline < 0) {
      RouteDirective now = directive.get();
      busy = runOnce(now, HOLD_WAIT) && !isIdle(now);
    }
  }
}
