package dev.turnout.faults;

import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.tables.TableFixture;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's routers, queues, store and traffic, and the operator who changes the share. */
final class RunEnvironment implements AutoCloseable {
  static final String ROUTE = "orders";

  final FaultSchedule schedule;
  final @Nullable BrokerCluster cluster;
  final RouteQueues queues;
  final RouteHistory history;
  final ProgressWaiter progress;
  final RunStore store;
  final RouteTraffic traffic;
  final List<RouterProcess> replicas;
  final ShareFloor floor;
  final RequiredWaits duties;

  /** The first router's, in a run with a jump. */
  final @Nullable FalseClock clock;

  private final List<String> diary = new ArrayList<>();
  private int fileShare;
  private boolean latched;
  private boolean mayBeLatched;
  private int ceiling;

  RunEnvironment(FaultSchedule schedule, @Nullable Path launcher) {
    this.schedule = schedule;
    cluster = schedule.deployment().startCluster(schedule.layout());
    queues =
        cluster == null
            ? new RouteQueues(schedule.broker().fixture(schedule.layout()))
            : new RouteQueues(cluster.fixture(), cluster.envelopes());
    history =
        new RouteHistory(
            new RouteHistory.Terms(
                ROUTE,
                queues.broker.exactlyOnce(),
                queues.broker instanceof TableFixture,
                schedule.ordered()));
    progress = new ProgressWaiter(history, ProgressWaiter.LIMIT);
    store = new RunStore(schedule);
    // A cluster tells its clients the nodes' own addresses, so they would go around a wire.
    String wired = cluster == null ? queues.broker.routeYaml() : "";
    replicas =
        Stream.generate(() -> new RouterProcess(launcher, new NetworkProxy(wired), progress))
            .limit(schedule.replicas())
            .toList();
    clock =
        schedule.has(Trouble.CLOCK_FORWARD) || schedule.has(Trouble.CLOCK_BACK)
            ? new FalseClock(replicas.get(0).turnout)
            : null;
    floor = new ShareFloor(history, replicas);
    traffic = new RouteTraffic(queues, history, Duration.ofMillis(250), burst() / 25);
    duties = new RequiredWaits(queues, traffic, progress);
    writeShare(schedule.share());
  }

  /** Enough to keep a router busy for a moment. */
  int burst() {
    return Math.min(500, queues.broker.backlog() / 5);
  }

  synchronized void note(String text) {
    diary.add("%s at m-%d: %s".formatted(Instant.now(), history.publishedCount(), text));
  }

  List<String> diary() {
    return diary;
  }

  /** What the operator has asked for. */
  int share() {
    return latched ? 0 : fileShare;
  }

  void writeShare(int share) {
    raiseCeiling(share);
    floor.expect(share);
    fileShare = share;
    String routes =
        "routes:\n" + queues.yaml(history.terms, share, schedule.mirror(), Outcomes.QUICK_GUARD);
    for (int i = 0; i < replicas.size(); i++) {
      replicas.get(i).configure(store.yaml(i) + routes);
    }
  }

  int fileShare() {
    return fileShare;
  }

  boolean isLatched() {
    return latched;
  }

  /** Types it in that router's folder, so that it meets the same trouble. Says whether it held. */
  boolean rollBackByCommand(RouterProcess replica, boolean storeWillBeLost) {
    expectRollback();
    Command command = replica.turnout.command("rollback", ROUTE);
    latched = command.exit() == 0 && survives(command.err(), storeWillBeLost);
    if (latched) {
      history.add(new HistoryEvent.Known(HistoryEvent.Fact.ROLLED_BACK, true));
    }
    note(
        "rollback beside router %d, exit %d: %s"
            .formatted(replicas.indexOf(replica), command.exit(), command.err().strip()));
    return latched;
  }

  /** This does not wait for the routers, so it counts only from {@link #awaitLowering}. */
  boolean rollBackOverHttp(RouterProcess replica, boolean storeWillBeLost) {
    expectRollback();
    latched =
        replica.control("rollback").filter(answer -> survives(answer, storeWillBeLost)).isPresent();
    note(
        "rollback over HTTP to router %d: %s"
            .formatted(replicas.indexOf(replica), latched ? "stored" : "refused"));
    return latched;
  }

  /** A rollback that could not reach the broker says so, and is gone with the store. */
  private static boolean survives(String answer, boolean storeWillBeLost) {
    return !(storeWillBeLost && answer.contains("Only the store has the rollback"));
  }

  private void expectRollback() {
    floor.expect(0);
    mayBeLatched = true;
  }

  /** Clears any latch, with this share in the files. */
  void resume(int share) {
    if (mayBeLatched) {
      // A router may hear of the resume before it has read its file. The pause makes that rare:
      // on an ordered route it would start a lowering, which the absent candidate cannot finish.
      raiseCeiling(fileShare);
      writeShare(share);
      ProgressWaiter.pass(Duration.ofSeconds(1));
      history.add(new HistoryEvent.Known(HistoryEvent.Fact.ROLLED_BACK, false));
      progress.await("the resume is stored", () -> replicas.get(0).control("resume").isPresent());
      mayBeLatched = false;
      latched = false;
    }
  }

  /** Only with nothing left to reclaim. */
  void recallCandidate() {
    if (!traffic.attends(HistoryEvent.Side.CANDIDATE)) {
      // These consumers take no locks, so they must not meet a reclaim that is winding down.
      ProgressWaiter.pass(Duration.ofSeconds(2));
      traffic.attend(HistoryEvent.Side.CANDIDATE);
    }
  }

  private void raiseCeiling(int share) {
    if (share > ceiling) {
      ceiling = share;
      history.add(new HistoryEvent.Ceiling(share));
    }
  }

  /** A lower share must take hold whatever is broken. Only a paused router cannot be asked. */
  void awaitLowering() {
    if (share() < ceiling && replicas.stream().noneMatch(RouterProcess::isPaused)) {
      progress.await(
          "the share falls to " + share(),
          () ->
              replicas.stream()
                  .filter(RouterProcess::isRunning)
                  .allMatch(replica -> replica.share() <= share()));
      ceiling = share();
      history.add(new HistoryEvent.Ceiling(ceiling));
      if (latched) {
        history.add(new HistoryEvent.Known(HistoryEvent.Fact.ROLLED_BACK, true));
      }
      note("the share is at most " + ceiling);
    }
  }

  /** The highest share that a router may still have. */
  int ceiling() {
    return ceiling;
  }

  void awaitShare() {
    progress.await(
        "every router is ready at share " + share(),
        () ->
            replicas.stream()
                .allMatch(replica -> replica.share() == share() && replica.turnout.isReady()));
  }

  @Override
  public void close() {
    traffic.close();
    replicas.forEach(RouterProcess::close);
    store.close();
    if (cluster != null) {
      cluster.close();
    }
  }
}
