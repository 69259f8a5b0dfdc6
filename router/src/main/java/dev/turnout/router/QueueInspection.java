package dev.turnout.router;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks periodically that a route's queues exist and are usable. Thread-safe. */
public final class QueueInspection {
  private static final Logger LOG = LoggerFactory.getLogger(QueueInspection.class);
  private static final Duration WHEN_HEALTHY = Duration.ofSeconds(30);
  private static final Duration WHEN_FAULTY = Duration.ofSeconds(2);

  private final Broker broker;
  private final Topology topology;
  private final Stopwatch sinceChecked = Stopwatch.started();
  private volatile List<Finding> findings = List.of();

  QueueInspection(Broker broker, Topology topology) {
    this.broker = broker;
    this.topology = topology;
  }

  synchronized void refresh() {
    sinceChecked.start();
    List<Finding> found = broker.check();
    for (Finding finding : found) {
      if (!findings.contains(finding)) {
        LOG.warn("Route {}: {}", new LoggedRoute(topology.route()), finding.text());
      }
    }
    findings = found;
  }

  boolean isDue() {
    boolean faulty =
        obstacle() != null
            || unusable(topology.candidate()) != null
            || unusable(topology.shadow()) != null;
    return sinceChecked.isOver(faulty ? WHEN_FAULTY : WHEN_HEALTHY);
  }

  /** Why the route must not consume, or null. Only the source and legacy's queue can stop it. */
  @Nullable String obstacle() {
    String source = error(topology.source());
    return source != null ? source : error(topology.legacy());
  }

  /** What is wrong with a queue, if it is missing or unusable. */
  @Nullable String error(QueueRef queue) {
    return about(queue, Finding::isError);
  }

  /** Why nothing may be sent to a queue. A missing queue is still tried: the send just fails. */
  public @Nullable String unusable(@Nullable QueueRef queue) {
    return queue == null ? null : about(queue, finding -> finding.kind() == Finding.Kind.UNUSABLE);
  }

  private @Nullable String about(QueueRef queue, Predicate<Finding> wanted) {
    for (Finding finding : findings) {
      if (wanted.test(finding) && finding.queue().name().equals(queue.name())) {
        return finding.text();
      }
    }
    return null;
  }
}
