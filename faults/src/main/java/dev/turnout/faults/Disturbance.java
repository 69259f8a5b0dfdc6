package dev.turnout.faults;

import static java.util.Objects.requireNonNull;

import dev.turnout.faults.FaultSchedule.Blow;
import dev.turnout.faults.FaultSchedule.Episode;
import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** One episode's trouble: how it begins and ends, and what the routers still owe under it. */
final class Disturbance {
  private static final List<Duration> JUMPS =
      List.of(Duration.ofSeconds(90), Duration.ofHours(2), Duration.ofDays(3));

  private final RunEnvironment scene;
  private final Episode episode;
  private final Trouble trouble;
  private final RandomGenerator dice;
  private final RouteTraffic traffic;
  private final boolean drops;
  private CompletableFuture<Void> rerouted = CompletableFuture.completedFuture(null);
  private int began;
  private int shareBefore;

  Disturbance(RunEnvironment scene, Episode episode, RandomGenerator dice, boolean drops) {
    this.scene = scene;
    this.episode = episode;
    this.dice = dice;
    this.drops = drops;
    trouble = episode.trouble();
    traffic = scene.traffic;
  }

  /** Gives the way to mend it. */
  Runnable begin() {
    prepareFloor();
    began = scene.history.size();
    shareBefore = scene.share();
    return switch (trouble) {
      case NONE -> () -> {};
      case BROKER_RESTART -> restartBroker();
      case CONNECTIONS_CUT -> onWires(NetworkProxy::cut);
      case CONNECTIONS_DELAYED ->
          onWires(wire -> wire.delay(Duration.ofMillis(dice.nextInt(10, 100))));
      case CONNECTIONS_SILENT -> onWires(NetworkProxy::silence);
      case LEGACY_OUT -> putOut(Side.LEGACY);
      case CANDIDATE_OUT -> putOut(Side.CANDIDATE);
      case SHADOW_OUT -> putOutShadow();
      case STORE_STOPPED -> withoutStore(scene.store.stop());
      case STORE_SILENT -> withoutStore(scene.store.silence(dice.nextBoolean()));
      case STORE_LOCKED -> scene.store.lock();
      case STORE_FULL -> scene.store.fill(scene.replicas);
      case STORE_CUT_OFF -> cutOffOne();
      case STORE_FAILOVER -> withoutStore(scene.store.failOver());
      case STORE_FAILOVER_LAGGING -> scene.store.lag();
      case STORE_LOST -> this::loseStore;
      case FILE_HALF_WRITTEN -> writeHalf();
      case CLOCK_FORWARD -> jump(FaultSchedule.pick(dice, JUMPS));
      case CLOCK_BACK -> jump(FaultSchedule.pick(dice, JUMPS).negated());
      case NODE_KILLED, NODE_FROZEN -> loseNode();
    };
  }

  /** After the mend, with every router running. Returns once the trouble excuses nothing more. */
  void outlast() {
    if (trouble.failsOver() || trouble == Trouble.STORE_LOST || trouble == Trouble.STORE_CUT_OFF) {
      // A router is heard some time before it acts on the answer.
      for (int beat = 0; beat < 3; beat++) {
        Instant now = Instant.now();
        scene.progress.await(
            "every router reaches the store",
            () ->
                !scene.schedule.postgres()
                    || scene.store.routersHeardSince(now) >= scene.replicas.size());
      }
    }
    if (trouble.forgets()) {
      scene.awaitShare();
    }
    if (trouble == Trouble.STORE_CUT_OFF) {
      scene.duties.flow("once the router is back", scene.ceiling());
      // Where the broker keeps the order among routers, only a missed handover can break it.
      if (!scene.queues.broker.ordered() || drops || episode.share() != shareBefore) {
        scene.history.add(new HistoryEvent.Isolated(began));
      }
    }
    scene.floor.suspend(false);
  }

  private void prepareFloor() {
    if (trouble == Trouble.STORE_FAILOVER_LAGGING) {
      // The standby may not have heard of a raise, which is then made again.
      scene.floor.suspend(episode.share() > scene.share() || !scene.floor.hasRisen());
    } else if (!keysMustStay()) {
      // A cut file can lower the share, and a router that starts without its store feeds only
      // legacy.
      scene.floor.suspend(
          switch (trouble) {
            case FILE_HALF_WRITTEN -> true;
            case STORE_STOPPED,
                STORE_SILENT,
                STORE_LOCKED,
                STORE_FULL,
                STORE_CUT_OFF,
                STORE_FAILOVER ->
                scene.replicas.stream().anyMatch(replica -> replica.share() != scene.share());
            default -> false;
          });
    } else if (episode.blow() == Blow.KILL || episode.blow() == Blow.KILL_UNSETTLED) {
      // Or a restart on the wrong share would go unseen.
      ProgressWaiter.within(Duration.ofSeconds(2), scene.floor::hasRisen);
    }
  }

  /** Whether the trouble gives no router a reason to send the candidate's keys to legacy. */
  private boolean keysMustStay() {
    return scene.schedule.ordered()
        || switch (trouble) {
          case NONE, CONNECTIONS_DELAYED, SHADOW_OUT, CLOCK_FORWARD, CLOCK_BACK -> true;
          default -> false;
        };
  }

  void kill(RouterProcess victim) {
    victim.kill();
    if (!keysMustStay()) {
      scene.floor.suspendFromLastReading(victim);
    }
  }

  boolean mustNotHoldUpTraffic() {
    FaultSchedule schedule = scene.schedule;
    return switch (trouble) {
      case SHADOW_OUT, CLOCK_FORWARD -> true;
      case CLOCK_BACK -> !hasDueTimes();
      // An ordered route may wait for its store.
      case STORE_STOPPED, STORE_SILENT, STORE_LOCKED, STORE_CUT_OFF, STORE_FAILOVER ->
          !schedule.ordered();
      // A full disk fails a SQLite jobs table too.
      case STORE_FULL ->
          !schedule.ordered() && (schedule.postgres() || schedule.broker() != TestBroker.SQLITE);
      default -> false;
    };
  }

  /** Such a job is not ready, and is not moved, until it is due by the router's clock too. */
  private boolean hasDueTimes() {
    FaultSchedule schedule = scene.schedule;
    return schedule.broker() == TestBroker.REDIS
        ? schedule.layout().equals("sorted-set")
        : schedule.broker().movesInPlace();
  }

  /** Whether the broker can keep a rollback, which must then succeed whatever the store does. */
  boolean sparesBroker() {
    return switch (trouble) {
      case BROKER_RESTART,
          CONNECTIONS_CUT,
          CONNECTIONS_SILENT,
          CANDIDATE_OUT,
          FILE_HALF_WRITTEN,
          NODE_KILLED,
          NODE_FROZEN ->
          false;
      default -> episode.blow() != Blow.KILL_UNSETTLED;
    };
  }

  private Runnable cutOffOne() {
    int router = dice.nextInt(scene.replicas.size());
    scene.note("cutting off router " + router);
    return scene.store.cutOff(router, dice.nextBoolean(), dice.nextBoolean());
  }

  private void loseStore() {
    scene.replicas.stream().filter(RouterProcess::isRunning).forEach(this::kill);
    scene.store.lose(dice.nextBoolean());
  }

  /** The mend is a second jump, the other way. */
  private Runnable jump(Duration ahead) {
    FalseClock clock = requireNonNull(scene.clock);
    scene.note("router 0's clock moves by " + ahead);
    if (ahead.isNegative() && hasDueTimes()) {
      scene.history.add(new HistoryEvent.Known(HistoryEvent.Fact.SHADOW_HOLDS_MESSAGES, false));
    }
    traffic.burst(scene.burst());
    clock.set(ahead);
    return () -> clock.set(Duration.ZERO);
  }

  private Runnable loseNode() {
    // The time that is measured must hold no start and no handover.
    scene.awaitShare();
    scene.duties.flow("before a node is lost", scene.ceiling());
    BrokerCluster.Loss loss =
        requireNonNull(scene.cluster).loseNode(scene, trouble == Trouble.NODE_FROZEN, dice);
    scene.note("the node is lost");
    int ceiling = scene.ceiling();
    rerouted =
        CompletableFuture.runAsync(
            () -> scene.duties.awaitFailover(trouble, ceiling, loss.at()),
            work -> new Thread(work).start());
    return loss.mend();
  }

  /** Returns once routing has resumed without the lost node, if there is one. */
  void awaitFailover() {
    try {
      rerouted.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof ProgressWaiter.Stall stall ? stall : e;
    }
  }

  private Runnable withoutStore(Runnable mend) {
    scene.history.add(new HistoryEvent.Known(HistoryEvent.Fact.STORE_UNREACHABLE, true));
    return () -> {
      scene.history.add(new HistoryEvent.Known(HistoryEvent.Fact.STORE_UNREACHABLE, false));
      mend.run();
    };
  }

  private Runnable restartBroker() {
    if (scene.schedule.broker() == TestBroker.SQLITE) {
      // Its restart hides the table, and a router that is still starting would give up.
      scene.awaitShare();
    }
    traffic.publish(scene.queues.source, Origin.SOURCE, scene.burst());
    return traffic.between(scene.queues.broker::restart)::join;
  }

  private Runnable onWires(Consumer<NetworkProxy> fault) {
    List<RouterProcess> hit =
        dice.nextBoolean() ? scene.replicas : List.of(FaultSchedule.pick(dice, scene.replicas));
    boolean tellRouter = dice.nextBoolean();
    traffic.publish(scene.queues.source, Origin.SOURCE, scene.burst());
    hit.forEach(replica -> fault.accept(replica.wire));
    return () -> hit.forEach(replica -> replica.wire.mend(tellRouter));
  }

  /** The queue is emptied first, since deleting it would lose what it holds. */
  private Runnable putOut(Side side) {
    BrokerFixture.Outage outage = FaultSchedule.pick(dice, scene.queues.broker.outages());
    String queue = scene.queues.of(side);
    traffic.stopProducing();
    // A router that is still starting would give up.
    scene.awaitShare();
    scene.progress.awaitArrivals();
    traffic.leave(side);
    outage.begin().accept(queue);
    scene.note(side + " is out: " + outage.name());
    traffic.produce();
    return () -> {
      outage.end().accept(queue);
      if (side == Side.LEGACY || !drops) {
        traffic.attend(side);
      }
    };
  }

  private Runnable putOutShadow() {
    BrokerFixture.Outage outage = FaultSchedule.pick(dice, scene.queues.broker.outages());
    String queue = scene.queues.of(Side.SHADOW);
    traffic.stopProducing();
    scene.history.add(new HistoryEvent.Known(HistoryEvent.Fact.SHADOW_HOLDS_MESSAGES, false));
    // A table closes only an empty queue, and the last copies may still be on their way.
    Waits.forThat("the shadow's queue is closed")
        .ignoreExceptions()
        .untilAsserted(
            () ->
                traffic
                    .between(
                        () -> {
                          traffic.receive(Side.SHADOW);
                          outage.begin().accept(queue);
                        })
                    .join());
    traffic.produce();
    scene.note("the shadow is out: " + outage.name());
    return () -> outage.end().accept(queue);
  }

  /**
   * A cut inside the share can lower it, which on an ordered route needs the candidate's consumer.
   */
  private Runnable writeHalf() {
    boolean ordered = scene.schedule.ordered();
    if (!ordered) {
      traffic.leave(Side.CANDIDATE);
    }
    double fraction = dice.nextDouble();
    scene.replicas.forEach(replica -> replica.writeHalf(ordered ? "broker:" : "", fraction));
    return () -> scene.replicas.forEach(RouterProcess::finishWriting);
  }
}
