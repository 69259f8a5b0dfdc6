package dev.turnout.rollout.control;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.Config;
import dev.turnout.rollout.state.BrokerLatchCopy;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.LatchMark;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.router.RouteStatus;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls the broker's copy of the latch, and restores the copy that the broker or the store lacks.
 * Only a resume writes that a latch is cleared, so a late write by a router errs towards legacy.
 */
public final class LatchSynchronizer {
  private static final Logger LOG = LoggerFactory.getLogger(LatchSynchronizer.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
  private static final Duration AFTER_SUSPENSION = Duration.ofMillis(100);
  private static final Duration AFTER_REFUSAL = Duration.ofMinutes(1);

  /** How long a starting router waits for the latch on a broker that answers other calls. */
  private static final Duration STARTUP_WAIT = Duration.ofSeconds(10);

  /** Kafka forgets an offset that has not been committed for days. */
  private static final Duration RENEW_EVERY = Duration.ofHours(1);

  private final RouteController controller;
  private final StoreSession session;
  private final Broker broker;
  private final BrokerLatchCopy copy;
  private final Supplier<Config> config;
  private final Stopwatch sinceRun = new Stopwatch();
  private final Stopwatch sinceRenewed = Stopwatch.started();
  private final Stopwatch sinceWriteRefused = new Stopwatch();
  private final Stopwatch failingAlone = new Stopwatch();
  private volatile LatchMark inBroker = LatchMark.NONE;
  private volatile LatchMark saved = LatchMark.NONE;
  private Duration pause = Duration.ZERO;
  private @Nullable Latch seen;
  private @Nullable Latch missed;
  private @Nullable String problem;

  public LatchSynchronizer(
      RouteController controller,
      StoreSession session,
      Broker broker,
      BrokerLatchCopy copy,
      Supplier<Config> config) {
    this.controller = controller;
    this.session = session;
    this.broker = broker;
    this.copy = copy;
    this.config = config;
  }

  public boolean isDue() {
    return !sinceRun.isUnder(controller.suspension.holdsCandidate() ? AFTER_SUSPENSION : pause)
        || !Objects.equals(controller.ownLatch(), seen);
  }

  public void run() {
    sinceRun.start();
    long began = System.nanoTime();
    pause = copy.readEvery(config.get());
    // Read the own latch first, so that an old mark is not applied to a later rollback or resume.
    seen = controller.ownLatch();
    Latch known = seen != null ? seen : controller.view().state().latch();
    try {
      inBroker = copy.read();
      follow(inBroker, known);
      controller.suspension.latchRead(began);
      problem = sinceWriteRefused.isUnder(AFTER_REFUSAL) ? problem : null;
    } catch (BrokerException e) {
      if (e.isDenied()) {
        controller.suspension.latchRead(began);
      }
      failed(e);
    }
  }

  public boolean hasMarkToSave() {
    return !inBroker.equals(saved) && session.isConnected();
  }

  /** It runs beside {@link #run}, which must never wait for the store on its account. */
  public void saveMark(RolloutRepository repository) {
    LatchMark mark = inBroker;
    repository.saveBrokerMark(controller.name(), mark);
    saved = mark;
  }

  private void follow(LatchMark mark, @Nullable Latch known) {
    Latch missedBefore = missed;
    missed = null;
    if (mark.held()) {
      Latch latch = mark.withKnownId(known != null ? known : Latch.found(controller.now()));
      controller.onBrokerRead(mark, latch);
      store(latch);
      if (sinceRenewed.lap(RENEW_EVERY)) {
        write(mark);
      }
      return;
    }
    controller.onBrokerRead(mark, null);
    if (mark.clears(known)) {
      if (seen != null && canStore()) {
        controller.edit(state -> Rules.resume(state, mark, controller.now()));
      }
    } else if (known != null) {
      missed = known;
      // The command writes the mark itself. Wait a round, or this could undo a quick resume.
      if (known.equals(missedBefore) || known.cause().equals(Latch.ABORT)) {
        write(mark.holding(known));
      }
    }
  }

  private void store(Latch latch) {
    if (!latch.equals(seen) && canStore()) {
      controller.edit(
          state ->
              seen != null && seen.equals(state.latch())
                  ? StateChange.to(state.withLatch(latch))
                  : Rules.latch(state, latch));
    }
  }

  private boolean canStore() {
    return session.isConnected() && controller.hasStoredState();
  }

  private void write(LatchMark mark) {
    if (!sinceWriteRefused.isUnder(AFTER_REFUSAL)) {
      try {
        copy.write(mark);
        inBroker = mark;
      } catch (BrokerException e) {
        if (e.isDenied()) {
          sinceWriteRefused.start();
        }
        warn(e);
      }
    }
  }

  private void failed(BrokerException failure) {
    pause = failure.isDenied() ? AFTER_REFUSAL : AFTER_FAILURE;
    if (controller.waitsForBroker()) {
      boolean alone = failure.isDenied() || brokerAnswers();
      failingAlone.runWhile(alone);
      if (!failure.isDenied() && !failingAlone.isOver(STARTUP_WAIT)) {
        RouteStatus.State state =
            failure.needsOperator() && !alone
                ? RouteStatus.State.BLOCKED
                : RouteStatus.State.CONNECTING;
        controller.explainWait(new RouteStatus(state, failure.getMessage()));
        return;
      }
      controller.onBrokerRead(LatchMark.NONE, null);
    }
    if (failure.isDenied() || controller.verticle().status().state().isReady()) {
      warn(failure);
    }
  }

  private boolean brokerAnswers() {
    try {
      broker.probe(controller.verticle().route().topology().legacy());
      return true;
    } catch (BrokerException down) {
      return false;
    }
  }

  private void warn(BrokerException failure) {
    if (!Objects.equals(problem, failure.getMessage())) {
      problem = failure.getMessage();
      LOG.warn(
          "Route {}: only the store can keep a rollback. {}",
          new LoggedRoute(controller.name()),
          problem);
    }
  }
}
