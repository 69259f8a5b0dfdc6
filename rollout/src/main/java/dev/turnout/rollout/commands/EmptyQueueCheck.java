package dev.turnout.rollout.commands;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.RetryWatch;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.FinishCheck.Condition;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Checks that the sides' queues are empty, as a condition for finishing a migration. */
record EmptyQueueCheck(RouteConfig route, Broker broker, List<Side> sides, Side staying) {
  private static final Duration POLL_EVERY = Duration.ofMillis(250);
  private static final Duration LEEWAY = Duration.ofSeconds(3);

  /** Reads each queue once. That can prove that it holds messages, but not that it is empty. */
  List<Condition> readOnce() {
    return sides.stream().map(side -> read(side, () -> true, RetryWatch.NONE)).toList();
  }

  /** Met only for queues that the broker confirms as drained, since its counts can be wrong. */
  List<Condition> watch(Consumer<String> progress) {
    List<Condition> found = readOnce();
    if (!allMet(found)) {
      return found;
    }
    Map<Side, RetryWatch> retries = new EnumMap<>(Side.class);
    try {
      sides.forEach(side -> retries.put(side, broker.watchRetries(queue(side))));
      found = watch(retries, progress);
    } finally {
      retries.values().forEach(RetryWatch::close);
    }
    return allMet(found) ? sides.stream().map(this::confirm).toList() : found;
  }

  /** Looks for retries that no count shows, and counts again in case one fell due meanwhile. */
  private Condition confirm(Side side) {
    String doubt;
    try {
      // A side in use always has retries. The steps repeat the search once the routers have
      // stopped.
      boolean live = side == staying && broker.isHeld(route.topology().source());
      String found =
          live ? broker.doubtAboutRetries(queue(side)) : broker.doubtAboutDeleting(queue(side));
      doubt = found == null ? null : found + ".";
    } catch (BrokerException e) {
      doubt = e.getMessage();
    }
    return doubt == null
        ? read(side, () -> true, RetryWatch.NONE)
        : new Condition(side.label() + "_queue", false, "Retries may be waiting: " + doubt);
  }

  private List<Condition> watch(Map<Side, RetryWatch> retries, Consumer<String> progress) {
    Map<Side, BooleanSupplier> drained = new EnumMap<>(Side.class);
    Duration delay = Duration.ZERO;
    for (Side side : sides) {
      drained.put(side, broker.drained(queue(side)));
      delay = Collections.max(List.of(delay, broker.uncountedDelay(queue(side))));
    }
    Duration time = route.broker().capabilities().drainedAfter().plus(delay);
    if (!time.isZero()) {
      progress.accept("Watching that the queues stay empty for " + ReportText.duration(time) + ".");
    }
    Stopwatch watching = Stopwatch.started();
    while (true) {
      List<Condition> found =
          sides.stream()
              .map(
                  side ->
                      read(
                          side,
                          requireNonNull(drained.get(side)),
                          requireNonNull(retries.get(side))))
              .toList();
      if (allMet(found) || watching.isOver(time.plus(LEEWAY))) {
        return found;
      }
      List<Condition> counted =
          sides.stream()
              .map(side -> read(side, () -> true, requireNonNull(retries.get(side))))
              .toList();
      if (!allMet(counted)) {
        return counted;
      }
      LockSupport.parkNanos(POLL_EVERY.toNanos());
    }
  }

  private static boolean allMet(List<Condition> conditions) {
    return conditions.stream().allMatch(Condition::met);
  }

  private Condition read(Side side, BooleanSupplier drained, RetryWatch retries) {
    String name = side.label() + "_queue";
    String queue = queue(side).name();
    try {
      if (retries.hasSeenOne()) {
        return new Condition(
            name,
            false,
            queue + " has delivered a message that it did not count, such as a delayed retry.");
      }
      Long total = broker.probe(queue(side)).total();
      if (total == null) {
        return new Condition(name, false, "The depth of " + queue + " is unknown.");
      }
      if (total == 0 && !drained.getAsBoolean()) {
        return new Condition(
            name,
            false,
            queue
                + " counts no message, but the broker does not confirm that it is empty. It may have"
                + " no leader, or an open transaction that a running router would end.");
      }
      String advice =
          side == staying && total > 0
              ? " Stop the router and let its consumer finish; new messages wait in the source."
              : "";
      boolean mayHide =
          retries.equals(RetryWatch.NONE) && !broker.uncountedDelay(queue(side)).isZero();
      String holds =
          ReportText.count(total, "message")
              + (mayHide ? ", apart from any delayed retries." : ".");
      return new Condition(name, total == 0, queue + " holds " + holds + advice);
    } catch (BrokerException e) {
      return new Condition(name, false, "The depth of " + queue + " is unknown: " + e.getMessage());
    }
  }

  private QueueRef queue(Side side) {
    return requireNonNull(route.topology().queue(side));
  }
}
