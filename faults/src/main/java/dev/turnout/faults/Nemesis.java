package dev.turnout.faults;

import dev.turnout.faults.Event.Origin;
import dev.turnout.faults.Event.Side;
import dev.turnout.faults.Schedule.Blow;
import dev.turnout.faults.Schedule.Episode;
import dev.turnout.faults.Schedule.Trouble;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Sample;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Plays one episode, and mends all that it broke. */
final class Nemesis {
  private static final int LETTERS = 150;

  /** How long those that a killed replay held stay hidden on SQS. */
  private static final Duration LETTERS_HELD = Duration.ofMinutes(2);

  private final Scene scene;
  private final Episode episode;
  private final RandomGenerator dice;
  private final Traffic traffic;
  private final boolean drops;
  private final List<String> done = new ArrayList<>();

  Nemesis(Scene scene, Episode episode) {
    this.scene = scene;
    this.episode = episode;
    dice = new SplittableRandom(episode.dice());
    traffic = scene.traffic;
    drops = episode.share() == 0 && scene.share() > 0;
  }

  /** Gives the name of each fault that took place. */
  List<String> play() {
    scene.note(episode.toString());
    if (episode.share() > 0) {
      scene.resume(episode.share());
    }
    Trouble trouble = episode.trouble();
    boolean outage = trouble == Trouble.LEGACY_OUT || trouble == Trouble.CANDIDATE_OUT;
    Set<Sample> backlog = Set.of();
    if (drops && !outage) {
      pileUp();
      backlog = knownBacklog();
    }
    prepareFloor(trouble);
    Runnable mend = begin(trouble);
    try {
      if (drops && outage) {
        pileUp();
      }
      if (!drops) {
        traffic.burst(scene.burst());
      }
      Progress.pass(Duration.ofMillis(dice.nextInt(300, 1000)));
      strike();
      if (mustNotHoldUpTraffic(trouble)) {
        scene.duties.awaitFlow(trouble, scene.ceiling());
      }
    } finally {
      mend.run();
    }
    scene.note("mended");
    scene.replicas.stream().filter(replica -> !replica.isRunning()).forEach(this::start);
    scene.floor.suspend(false);
    if (trouble != Trouble.NONE) {
      done.add(trouble.name());
    }
    scene.awaitLowering();
    if (drops) {
      traffic.stopProducing();
      scene.duties.awaitReclaim(backlog);
    }
    traffic.produce();
    return done;
  }

  private void prepareFloor(Trouble trouble) {
    if (keysMustStay()) {
      if (episode.blow() == Blow.KILL || episode.blow() == Blow.KILL_UNSETTLED) {
        // Or a restart on the wrong share would go unseen.
        Progress.within(Duration.ofSeconds(2), scene.floor::hasRisen);
      }
      return;
    }
    // A cut file can lower the share, and a router that starts without its store feeds only legacy.
    scene.floor.suspend(
        switch (trouble) {
          case FILE_HALF_WRITTEN -> true;
          case STORE_STOPPED, STORE_SILENT, STORE_LOCKED, STORE_FULL ->
              scene.replicas.stream().anyMatch(replica -> replica.share() != scene.share());
          default -> false;
        });
  }

  /** Whether the trouble gives no router a reason to send the candidate's keys to legacy. */
  private boolean keysMustStay() {
    return scene.schedule.ordered()
        || Set.of(Trouble.NONE, Trouble.CONNECTIONS_DELAYED, Trouble.SHADOW_OUT)
            .contains(episode.trouble());
  }

  private void kill(Replica victim) {
    victim.kill();
    if (!keysMustStay()) {
      scene.floor.suspendFromLastReading(victim);
    }
  }

  /** An ordered route may wait for its store. */
  private boolean mustNotHoldUpTraffic(Trouble trouble) {
    Schedule schedule = scene.schedule;
    return switch (trouble) {
      case SHADOW_OUT -> true;
      case STORE_STOPPED, STORE_SILENT, STORE_LOCKED -> !schedule.ordered();
      // A full disk fails a SQLite jobs table too.
      case STORE_FULL ->
          !schedule.ordered() && (schedule.postgres() || schedule.broker() != TestBroker.SQLITE);
      default -> false;
    };
  }

  /** Leaves the candidate a backlog to reclaim. */
  private void pileUp() {
    traffic.leave(Side.CANDIDATE);
    traffic.burst(2 * scene.burst());
    Progress.pass(Duration.ofSeconds(1));
    if (episode.blow() == Blow.KILL_UNSETTLED) {
      traffic.stopProducing();
    }
  }

  /** Gives a slow router time to build one. It owes none, since its breaker may still be open. */
  private Set<Sample> knownBacklog() {
    int share = scene.share();
    if (share < 100) {
      Progress.within(Duration.ofSeconds(5), () -> !scene.duties.backlog(share).isEmpty());
    }
    return scene.duties.backlog(share);
  }

  private Runnable begin(Trouble trouble) {
    return switch (trouble) {
      case NONE -> () -> {};
      case BROKER_RESTART -> restartBroker();
      case CONNECTIONS_CUT -> onWires(Wire::cut);
      case CONNECTIONS_DELAYED ->
          onWires(wire -> wire.delay(Duration.ofMillis(dice.nextInt(10, 100))));
      case CONNECTIONS_SILENT -> onWires(Wire::silence);
      case LEGACY_OUT -> putOut(Side.LEGACY);
      case CANDIDATE_OUT -> putOut(Side.CANDIDATE);
      case SHADOW_OUT -> putOutShadow();
      case STORE_STOPPED -> withoutStore(scene.store.stop());
      case STORE_SILENT -> withoutStore(scene.store.silence(dice.nextBoolean()));
      case STORE_LOCKED -> scene.store.lock();
      case STORE_FULL -> scene.store.fill(scene.replicas);
      case FILE_HALF_WRITTEN -> writeHalf();
    };
  }

  private Runnable withoutStore(Runnable mend) {
    scene.history.add(new Event.Known(Event.Fact.STORE_UNREACHABLE, true));
    return () -> {
      scene.history.add(new Event.Known(Event.Fact.STORE_UNREACHABLE, false));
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

  private Runnable onWires(Consumer<Wire> fault) {
    List<Replica> hit =
        dice.nextBoolean() ? scene.replicas : List.of(Schedule.pick(dice, scene.replicas));
    boolean tellRouter = dice.nextBoolean();
    traffic.publish(scene.queues.source, Origin.SOURCE, scene.burst());
    hit.forEach(replica -> fault.accept(replica.wire));
    return () -> hit.forEach(replica -> replica.wire.mend(tellRouter));
  }

  /** The queue is emptied first, since deleting it would lose what it holds. */
  private Runnable putOut(Side side) {
    BrokerFixture.Outage outage = Schedule.pick(dice, scene.queues.broker.outages());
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
    BrokerFixture.Outage outage = Schedule.pick(dice, scene.queues.broker.outages());
    String queue = scene.queues.of(Side.SHADOW);
    traffic.stopProducing();
    scene.history.add(new Event.Known(Event.Fact.SHADOW_HOLDS_MESSAGES, false));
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
    return () -> scene.replicas.forEach(Replica::finishWriting);
  }

  private void strike() {
    Replica victim = Schedule.pick(dice, scene.replicas);
    switch (episode.blow()) {
      case NONE -> last(this::changeShare);
      case KILL -> {
        kill(victim);
        done.add("KILL");
        last(this::changeShare);
        restart(victim);
      }
      case KILL_UNSETTLED -> killUnsettled(victim);
      case KILL_REPLAY -> {
        killReplay(victim);
        last(this::changeShare);
      }
      case PAUSE -> {
        victim.pause(true);
        done.add("PAUSE");
        last(this::changeShare);
        victim.pause(false);
      }
    }
  }

  private void changeShare() {
    if (episode.rollback()) {
      scene.rollBack();
      done.add("ROLLBACK");
    } else if (scene.schedule.ordered()
        && episode.share() > scene.share()
        && traffic.attends(Side.LEGACY)) {
      raiseWhileLegacyLags();
      done.add("RAISE_BEHIND_LEGACY");
    } else if (episode.share() != scene.share()) {
      scene.writeShare(episode.share());
      done.add("SHARE_CHANGE");
    }
  }

  /** Without a handover, the candidate would now overtake what waits for legacy. */
  private void raiseWhileLegacyLags() {
    traffic.leave(Side.LEGACY);
    Progress.pass(Duration.ofSeconds(1));
    scene.writeShare(episode.share());
    Progress.pass(Duration.ofSeconds(2));
    traffic.attend(Side.LEGACY);
  }

  private void last(Runnable first) {
    first.run();
    scene.awaitLowering();
    Progress.pass(episode.length());
  }

  private void restart(Replica replica) {
    // A router refuses to start without legacy's queue.
    if (episode.trouble() != Trouble.LEGACY_OUT) {
      start(replica);
    }
  }

  private void start(Replica replica) {
    scene.note("starting router " + scene.replicas.indexOf(replica));
    replica.launch();
    replica.awaitStart();
  }

  /** Where the trouble lets no send through, the trap stays empty and this is a plain kill. */
  private void killUnsettled(Replica otherwise) {
    List<Replica> open =
        scene.replicas.stream().filter(replica -> !replica.wire.isSilent()).toList();
    open.forEach(replica -> replica.wire.setTrap(!scene.schedule.broker().movesInPlace()));
    if (!drops) {
      traffic.burst(scene.burst());
    }
    changeShare();
    Supplier<Optional<Replica>> caught =
        () -> open.stream().filter(replica -> replica.wire.isSilent()).findFirst();
    boolean sprung =
        Progress.within(Duration.ofSeconds(drops ? 6 : 2), () -> caught.get().isPresent());
    Replica victim = caught.get().orElse(otherwise);
    kill(victim);
    done.add(!sprung ? "KILL" : drops ? "KILL_IN_RECLAIM" : "KILL_UNSETTLED");
    scene.note("killed router " + scene.replicas.indexOf(victim) + (sprung ? " in the trap" : ""));
    open.forEach(replica -> replica.wire.clearTrap());
    last(() -> {});
    restart(victim);
  }

  private void killReplay(Replica replica) {
    List<Integer> letters =
        traffic.publish(scene.queues.candidateDlq, Origin.DEAD_LETTERS, LETTERS).stream()
            .map(Sample::number)
            .toList();
    try (Server replay =
        replica.turnout.spawn("dlq", "replay", Scene.ROUTE, "--yes", "--rate", "50")) {
      scene.progress.await(
          "the replay begins",
          () -> !replay.handle().isAlive() || !scene.history.awaited().containsAll(letters));
      if (replay.handle().isAlive()) {
        done.add("KILL_IN_REPLAY");
      }
    }
    new Progress(scene.history, Progress.LIMIT.plus(LETTERS_HELD))
        .await(
            "another replay sends the rest",
            () -> {
              replica.turnout.spawn("dlq", "replay", Scene.ROUTE, "--yes").awaitExit();
              return Progress.within(
                  Duration.ofSeconds(8),
                  () -> Collections.disjoint(scene.history.awaited(), letters));
            });
  }
}
