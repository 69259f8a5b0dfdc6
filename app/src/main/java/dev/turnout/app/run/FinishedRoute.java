package dev.turnout.app.run;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Scheduler;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.Config;
import dev.turnout.config.EndpointConfig;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.rollout.LocalDeliveries;
import dev.turnout.rollout.state.BrokerLatchCopy;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which queue {@code turnout deliver} reads for one route, if any. */
final class FinishedRoute implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FinishedRoute.class);

  private enum Reading {
    NOTHING_YET,
    CANDIDATE,
    SOURCE
  }

  private final RouteConfig route;
  private final LocalDeliveries deliveries;
  private final Broker broker;
  private final BrokerLatchCopy latch;
  private final Stopwatch sinceLatchRead = new Stopwatch();
  private @Nullable BooleanSupplier drained;
  private volatile Reading reading = Reading.NOTHING_YET;

  /** Null until the broker has said. */
  private volatile @Nullable Boolean rolledBack;

  FinishedRoute(RouteConfig route, LocalDeliveries deliveries) {
    this.route = route;
    this.deliveries = deliveries;
    broker = route.broker().open();
    latch = requireNonNull(BrokerLatchCopy.of(route, broker));
  }

  @Override
  public void close() {
    broker.close();
  }

  static boolean takesEveryJob(Split split) {
    return split.share().equals(Percent.ALL)
        && split.jobs() == null
        && split.pin().isEmpty()
        && split.jobShares().values().stream().allMatch(Percent.ALL::equals);
  }

  /** With no router to send jobs to legacy, a rollback or a lower share can only make them wait. */
  Optional<EndpointConfig> endpoint(RouteConfig now) {
    Reading queue = reading;
    return Optional.ofNullable(now.endpoint(Side.CANDIDATE))
        .filter(
            endpoint ->
                Boolean.FALSE.equals(rolledBack)
                    && takesEveryJob(now.split())
                    && queue != Reading.NOTHING_YET)
        .map(
            endpoint ->
                queue == Reading.SOURCE ? endpoint.reading(now.topology().source()) : endpoint);
  }

  void watch(Scheduler tasks, Supplier<Config> config) {
    tasks.whenDue(
        "latch of route " + route.name(),
        () -> !sinceLatchRead.isUnder(latch.readEvery(config.get())),
        this::readLatch);
    tasks.every(
        Duration.ofMillis(250),
        "reading of route " + route.name() + "'s candidate queue",
        this::moveToSource);
  }

  private void readLatch() {
    sinceLatchRead.start();
    boolean held;
    try {
      held = latch.read().held();
    } catch (BrokerException e) {
      // After `finish`, the candidate's queue is deleted with its latch.
      if (!e.isDenied() && !e.isMissingQueue()) {
        throw e;
      }
      held = false;
    }
    if (held && !Boolean.TRUE.equals(rolledBack)) {
      LOG.warn(
          "Route {} is rolled back, so its jobs wait. `turnout run` sends them to legacy, and `turnout resume` delivers them.",
          route.name());
    }
    rolledBack = held;
  }

  /** The router may have left jobs in the candidate's queue, which are older than the source's. */
  private void moveToSource() {
    if (reading == Reading.SOURCE) {
      return;
    }
    if (deliveries.holdsJobs(route.name(), Side.CANDIDATE)) {
      drained = null;
    } else if (isDrained()) {
      reading = Reading.SOURCE;
      LOG.info("Route {} now reads {}", route.name(), route.topology().source().name());
    } else {
      reading = Reading.CANDIDATE;
    }
  }

  private boolean isDrained() {
    try {
      if (drained == null) {
        drained = broker.drained(latch.candidate());
      }
      if (!drained.getAsBoolean()) {
        return false;
      }
      String doubt = broker.doubtAboutRetries(latch.candidate());
      if (doubt != null) {
        throw new BrokerException("The route stays on the candidate's queue: " + doubt + ".");
      }
      return true;
    } catch (BrokerException e) {
      if (e.isMissingQueue()) {
        return true;
      }
      throw e;
    }
  }
}
