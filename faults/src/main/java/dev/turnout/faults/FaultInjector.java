package dev.turnout.faults;

import dev.turnout.faults.FaultSchedule.Blow;
import dev.turnout.faults.FaultSchedule.Episode;
import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Plays one episode, and mends all that it broke. */
final class FaultInjector {
  private static final int LETTERS = 150;

  /** How long those that a killed replay held stay hidden on SQS. */
  private static final Duration LETTERS_HELD = Duration.ofMinutes(2);

  private final RunEnvironment scene;
  private final Episode episode;
  private final RandomGenerator dice;
  private final RouteTraffic traffic;
  private final boolean drops;
  private final Disturbance disturbance;

  /**
   * Whether the candidate's consumer stays through a rollback, and so sees any message that it is
   * sent from the first moment. It takes no locks, so there must then be nothing to reclaim.
   */
  private boolean watched;

  private final List<String> done = new ArrayList<>();

  FaultInjector(RunEnvironment scene, Episode episode) {
    this.scene = scene;
    this.episode = episode;
    dice = new SplittableRandom(episode.dice());
    traffic = scene.traffic;
    drops = episode.share() == 0 && scene.share() > 0;
    disturbance = new Disturbance(scene, episode, dice, drops);
  }

  /** Gives the name of each fault that took place. */
  List<String> play() {
    scene.note(episode.toString());
    if (episode.share() > 0) {
      scene.resume(episode.share());
    }
    Trouble trouble = episode.trouble();
    boolean outage = trouble == Trouble.LEGACY_OUT || trouble == Trouble.CANDIDATE_OUT;
    Set<TestMessage> backlog = Set.of();
    watched = episode.rollback() && canBeWatched() && dice.nextBoolean();
    if (watched) {
      traffic.hold();
      scene.progress.awaitArrivals();
    } else if (drops && !outage) {
      pileUp();
      backlog = knownBacklog();
    }
    Runnable mend = disturbance.begin();
    try {
      if (drops && outage && !watched) {
        pileUp();
      }
      if (!drops) {
        traffic.burst(scene.burst());
      }
      ProgressWaiter.pass(Duration.ofMillis(dice.nextInt(300, 1000)));
      // Any other blow or change pauses traffic by itself, and would count as the failover's time.
      if (!episode.rollback() || episode.blow() != Blow.NONE || scene.schedule.ordered()) {
        disturbance.awaitFailover();
      }
      strike();
      disturbance.awaitFailover();
      if (disturbance.mustNotHoldUpTraffic()) {
        scene.duties.awaitFlow(trouble, scene.ceiling());
      }
    } finally {
      mend.run();
    }
    scene.note("mended");
    scene.replicas.stream().filter(replica -> !replica.isRunning()).forEach(this::start);
    disturbance.outlast();
    if (trouble != Trouble.NONE) {
      done.add(trouble.name());
    }
    if (drops && trouble.forgets() && !scene.isLatched()) {
      // A rollback that failed may have reached only the lost store. The manual says to repeat it.
      scene.progress.await(
          "the rollback holds", () -> scene.rollBackByCommand(scene.replicas.get(0), false));
    }
    scene.awaitLowering();
    if (drops) {
      traffic.stopProducing();
      scene.duties.awaitReclaim(backlog);
    }
    if (scene.isLatched()) {
      tryRollback();
    }
    traffic.produce();
    return done;
  }

  private boolean canBeWatched() {
    return traffic.attends(Side.CANDIDATE)
        && !episode.trouble().losesNode()
        && episode.trouble() != Trouble.CANDIDATE_OUT
        && episode.trouble() != Trouble.FILE_HALF_WRITTEN;
  }

  /** Brings the candidate's consumer back, and restarts routers whose files still feed it. */
  private void tryRollback() {
    traffic.stopProducing();
    scene.recallCandidate();
    traffic.produce();
    if (drops) {
      List<RouterProcess> restarted =
          dice.nextBoolean() ? scene.replicas : List.of(FaultSchedule.pick(dice, scene.replicas));
      restarted.forEach(dice.nextBoolean() ? RouterProcess::kill : RouterProcess::stop);
      // It waits for a router's first moments.
      traffic.publish(scene.queues.source, Origin.SOURCE, RouteTraffic.KEYS);
      scene.note("restarting " + restarted.size() + " after the rollback");
      restarted.forEach(RouterProcess::launch);
      restarted.forEach(RouterProcess::awaitStart);
      done.add("RESTART_AFTER_ROLLBACK");
    }
    scene.duties.probeRollback(scene.fileShare());
  }

  /** Leaves the candidate a backlog to reclaim. */
  private void pileUp() {
    traffic.leave(Side.CANDIDATE);
    traffic.burst(2 * scene.burst());
    ProgressWaiter.pass(Duration.ofSeconds(1));
    if (episode.blow() == Blow.KILL_UNSETTLED) {
      traffic.stopProducing();
    }
  }

  /** Gives a slow router time to build one. It owes none, since its breaker may still be open. */
  private Set<TestMessage> knownBacklog() {
    int share = scene.share();
    if (share < 100) {
      ProgressWaiter.within(Duration.ofSeconds(5), () -> !scene.duties.backlog(share).isEmpty());
    }
    return scene.duties.backlog(share);
  }

  private void strike() {
    RouterProcess victim = FaultSchedule.pick(dice, scene.replicas);
    switch (episode.blow()) {
      case NONE -> last(this::changeShare);
      case KILL -> {
        disturbance.kill(victim);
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
      rollBack();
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

  /** Where it may not have held, the operator does as told, and writes a share of 0. */
  private void rollBack() {
    RouterProcess beside = FaultSchedule.pick(dice, scene.replicas);
    boolean overHttp = dice.nextInt(4) == 0 && !watched && beside.isRunning() && !beside.isPaused();
    boolean forgets = episode.trouble().forgets();
    BooleanSupplier attempt =
        () ->
            overHttp
                ? scene.rollBackOverHttp(beside, forgets)
                : scene.rollBackByCommand(beside, forgets);
    if (disturbance.sparesBroker()) {
      scene.progress.await("the rollback holds", attempt::getAsBoolean);
    } else if (!attempt.getAsBoolean()) {
      scene.history.add(new HistoryEvent.Counted(HistoryEvent.Tally.ROLLBACKS_IN_DOUBT, 1));
      traffic.leave(Side.CANDIDATE);
      scene.writeShare(0);
    }
    done.add("ROLLBACK");
    if (watched) {
      traffic.release();
      traffic.burst(scene.burst());
      done.add("WATCHED_ROLLBACK");
    }
  }

  /** Without a handover, the candidate would now overtake what waits for legacy. */
  private void raiseWhileLegacyLags() {
    traffic.leave(Side.LEGACY);
    ProgressWaiter.pass(Duration.ofSeconds(1));
    scene.writeShare(episode.share());
    ProgressWaiter.pass(Duration.ofSeconds(2));
    traffic.attend(Side.LEGACY);
  }

  private void last(Runnable first) {
    first.run();
    scene.awaitLowering();
    ProgressWaiter.pass(episode.length());
  }

  private void restart(RouterProcess replica) {
    // A router refuses to start without legacy's queue.
    if (episode.trouble() != Trouble.LEGACY_OUT) {
      start(replica);
    }
  }

  private void start(RouterProcess replica) {
    scene.note("starting router " + scene.replicas.indexOf(replica));
    replica.launch();
    replica.awaitStart();
  }

  /** Where the trouble lets no send through, the trap stays empty and this is a plain kill. */
  private void killUnsettled(RouterProcess otherwise) {
    List<RouterProcess> open =
        scene.replicas.stream().filter(replica -> !replica.wire.isSilent()).toList();
    open.forEach(replica -> replica.wire.setTrap(!scene.schedule.broker().movesInPlace()));
    if (!drops) {
      traffic.burst(scene.burst());
    }
    changeShare();
    Supplier<Optional<RouterProcess>> caught =
        () -> open.stream().filter(replica -> replica.wire.isSilent()).findFirst();
    boolean sprung =
        ProgressWaiter.within(Duration.ofSeconds(drops ? 6 : 2), () -> caught.get().isPresent());
    RouterProcess victim = caught.get().orElse(otherwise);
    disturbance.kill(victim);
    done.add(!sprung ? "KILL" : drops && !watched ? "KILL_IN_RECLAIM" : "KILL_UNSETTLED");
    scene.note("killed router " + scene.replicas.indexOf(victim) + (sprung ? " in the trap" : ""));
    open.forEach(replica -> replica.wire.clearTrap());
    last(() -> {});
    restart(victim);
  }

  private void killReplay(RouterProcess replica) {
    List<Integer> letters =
        traffic.publish(scene.queues.candidateDlq, Origin.DEAD_LETTERS, LETTERS).stream()
            .map(TestMessage::number)
            .toList();
    try (Server replay =
        replica.turnout.spawn("dlq", "replay", RunEnvironment.ROUTE, "--yes", "--rate", "50")) {
      scene.progress.await(
          "the replay begins",
          () -> !replay.handle().isAlive() || !scene.history.awaited().containsAll(letters));
      if (replay.handle().isAlive()) {
        done.add("KILL_IN_REPLAY");
      }
    }
    new ProgressWaiter(scene.history, ProgressWaiter.LIMIT.plus(LETTERS_HELD))
        .await(
            "another replay sends the rest",
            () -> {
              replica.turnout.spawn("dlq", "replay", RunEnvironment.ROUTE, "--yes").awaitExit();
              return ProgressWaiter.within(
                  Duration.ofSeconds(8),
                  () -> Collections.disjoint(scene.history.awaited(), letters));
            });
  }
}
