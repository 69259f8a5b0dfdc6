package dev.turnout.faults;

import dev.turnout.faults.FaultSchedule.Evidence;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.TestMessage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * All who call the routers in the background: consumers with their outcomes, a user who reads each
 * router's status, and the {@link ShareFloor}. Each has a thread, since a fault can keep it
 * waiting.
 */
final class BackgroundClients implements AutoCloseable {
  private static final long PAUSE_MILLIS = 300;

  private final RunEnvironment scene;
  private final RouteHistory history;
  private final Outcomes outcomes;
  private final ScheduledExecutorService threads;
  private final List<ScheduledFuture<?>> tasks = new ArrayList<>();

  BackgroundClients(RunEnvironment scene) {
    this.scene = scene;
    history = scene.history;
    outcomes = new Outcomes(history);
    threads = Executors.newScheduledThreadPool(scene.replicas.size() + 2);
  }

  void start() {
    List<RouterProcess> replicas = scene.replicas;
    replicas.forEach(replica -> every(PAUSE_MILLIS * replicas.size(), () -> readStatus(replica)));
    every(PAUSE_MILLIS, scene.floor::watch);
    Evidence evidence = scene.schedule.evidence();
    if (evidence != Evidence.NONE) {
      Set<Side> sides =
          evidence == Evidence.ALL ? Set.of(Side.LEGACY, Side.CANDIDATE) : Set.of(Side.LEGACY);
      Iterator<RouterProcess> next =
          Stream.iterate(0, turn -> (turn + 1) % replicas.size()).map(replicas::get).iterator();
      // What a fault keeps from being stored is not sent again, and is one more gap in the
      // evidence.
      every(PAUSE_MILLIS, () -> outcomes.reportNew(next.next().turnout, sides));
    }
  }

  private void every(long millis, Runnable task) {
    tasks.add(threads.scheduleWithFixedDelay(task, 0, millis, TimeUnit.MILLISECONDS));
  }

  private void readStatus(RouterProcess replica) {
    int asked = history.size();
    replica
        .get("/api/routes/" + RunEnvironment.ROUTE + "/status")
        .map(body -> TestJson.parse(body).requiredAt("/routes/" + RunEnvironment.ROUTE))
        .ifPresent(route -> history.add(HistoryEvent.Shown.of(asked, route)));
  }

  /**
   * Shows that the route does pass on evidence. The candidate reports no more than that takes, so
   * the pass proves that all its outcomes belong to this step.
   */
  void earnPass() {
    scene.progress.await(
        "the candidate gets messages",
        () -> {
          // Any further message of the candidate's would soon count as unfinished.
          int wanted = Outcomes.TO_PASS - firstOfCandidate().size();
          scene.traffic.publish(scene.queues.source, HistoryEvent.Origin.SOURCE, wanted);
          scene.progress.awaitArrivals();
          return firstOfCandidate().size() == Outcomes.TO_PASS;
        });
    scene.progress.await(
        "outcomes are stored",
        () -> outcomes.report(scene.replicas.get(0).turnout, Side.CANDIDATE, firstOfCandidate()));
    scene.progress.await("the guard passes on its evidence", () -> passedStep().isPresent());
    history.add(new HistoryEvent.Spent(passedStep().orElseThrow()));
  }

  private List<TestMessage> firstOfCandidate() {
    return history
        .arrivals()
        .filter(arrival -> arrival.side() == Side.CANDIDATE)
        .map(RouteHistory.Arrival::sample)
        .distinct()
        .limit(Outcomes.TO_PASS)
        .toList();
  }

  private Optional<String> passedStep() {
    return history
        .all(HistoryEvent.Shown.class)
        .filter(HistoryEvent.Shown::pass)
        .findFirst()
        .map(HistoryEvent.Shown::step);
  }

  /** Starts {@code turnout compare}, whose verdict is recorded like a status. */
  CompletableFuture<Void> compare() {
    return CompletableFuture.runAsync(
        () -> {
          int asked = history.size();
          Command report = scene.replicas.get(0).turnout.command("compare", "--json");
          history.add(HistoryEvent.Shown.of(asked, report.json()));
        },
        work -> new Thread(work).start());
  }

  /** Throws what has ended one of them, since its checker has then had nothing to go on. */
  void finish() {
    for (ScheduledFuture<?> task : tasks) {
      try {
        if (task.isDone()) {
          task.get();
        }
      } catch (ExecutionException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    // For a refusal since the last look.
    scene.floor.watch();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
