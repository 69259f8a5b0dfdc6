package dev.turnout.rollout.control;

import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.comparator.report.ReportText;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides, as pure functions, when {@link Reclaimer} moves the candidate's backlog. */
final class ReclaimRules {
  /** A consumer that has held nothing for this long, with work waiting, is not running. */
  private static final Duration UNATTENDED = Duration.ofSeconds(3);

  /** The same, on brokers that show no running jobs: the depth has not changed for this long. */
  private static final Duration UNMOVED = Duration.ofSeconds(10);

  /**
   * What the readings of one reclaim have shown of the candidate's consumers.
   *
   * @param stopped whether they were ever found not to be running
   */
  record Consumers(boolean stopped, Timer unattended, Timer unmoved, @Nullable QueueState last) {
    static final Consumers UNSEEN = new Consumers(false, Timer.STOPPED, Timer.STOPPED, null);
  }

  /**
   * @param backlog null when the broker's counts cannot be trusted
   * @param problem why a backlog is not moved
   */
  record Decision(Consumers consumers, @Nullable QueueState backlog, @Nullable String problem) {
    boolean moves() {
      return problem == null && backlog != null && !backlog.isEmpty();
    }
  }

  private ReclaimRules() {}

  /** Whether the share is 0, and the candidate's queue is Turnout's to empty. */
  static boolean isOwed(RouteController.View view) {
    QueueRef candidate = view.route().topology().candidate();
    return candidate != null
        && view.state().owesReclaimOf(candidate)
        && view.target().share().isNone();
  }

  /**
   * @param doubt why the queue's finished messages cannot be told from its waiting ones, or null
   */
  static Decision decide(
      RouteController.View view,
      Consumers before,
      QueueState queue,
      @Nullable String doubt,
      Instant now) {
    if (doubt != null && !queue.isEmpty()) {
      return new Decision(before, null, doubt);
    }
    Consumers consumers = observe(view.route().broker().capabilities(), before, queue, now);
    if (keepsOrder(view) && !consumers.stopped() && !queue.isEmpty()) {
      String problem =
          "to keep the order, the candidate's consumers are given time to finish. Stopping them would recover %s now";
      return new Decision(consumers, queue, problem.formatted(ReportText.number(queue.total())));
    }
    return new Decision(consumers, queue, null);
  }

  /** Whether a running candidate could overtake a key's reclaimed messages. */
  static boolean keepsOrder(RouteController.View view) {
    return view.route().ordered() && (view.isLowering() || view.keySidesUnknown());
  }

  private static Consumers observe(
      Capabilities broker, Consumers before, QueueState queue, Instant now) {
    boolean holdsNothing = Objects.equals(queue.inFlight(), 0L);
    Timer unattended = before.unattended().runWhile(holdsNothing && !queue.isEmpty(), now);

    // A consumer that polls, as Symfony's does on RabbitMQ, is in no count.
    boolean noneCounted = Objects.equals(queue.consumers(), 0);
    boolean unseen = queue.inFlight() == null && (queue.consumers() == null || noneCounted);
    boolean sameDepth =
        before.last() != null && Objects.equals(queue.total(), before.last().total());
    Timer unmoved = before.unmoved().runWhile(unseen && sameDepth && !queue.isEmpty(), now);

    boolean stopped =
        before.stopped()
            || (noneCounted && broker.countsEveryConsumer())
            || unmoved.isOver(UNMOVED, now)
            || unattended.isOver(UNATTENDED.plus(broker.drainedAfter()), now);
    return new Consumers(stopped, unattended, unmoved, queue);
  }
}
