package dev.turnout.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestMessage;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One seeded run: start, play the episodes, heal, drain, judge. */
final class FaultRun {
  private static final int DECOYS = 10;

  /**
   * @param faults the name of each that took place
   * @param failovers how long routing took to resume after each lost node
   * @param checked how much the checks of sides, verdicts, depths, flow and reclaim had to go on
   * @param error what kept the harness itself from finishing
   */
  record Result(
      FaultSchedule schedule,
      Map<Checker, List<String>> broken,
      @Nullable Throwable error,
      List<String> faults,
      List<Duration> failovers,
      Map<String, Long> checked,
      int messages,
      int duplicates,
      long onBothSides,
      Duration took) {
    boolean passed() {
      return broken.isEmpty() && error == null;
    }
  }

  private final RunEnvironment scene;
  private final List<String> faults = new ArrayList<>();

  private FaultRun(RunEnvironment scene) {
    this.scene = scene;
  }

  /**
   * @param launcher the {@code turnout} command; null for the classes of this JVM
   * @param failures where a failed run leaves its logs
   */
  static Result of(FaultSchedule schedule, @Nullable Path launcher, Path failures) {
    try (RunEnvironment scene = new RunEnvironment(schedule, launcher)) {
      FaultRun run = new FaultRun(scene);
      Result result = run.judged();
      if (!result.passed()) {
        run.keep(failures.resolve(schedule.deployment() + "-" + schedule.seed()), result.error());
      }
      return result;
    } catch (IOException | RuntimeException | AssertionError e) {
      // There is no scene, and so no folder to keep the cause in.
      e.printStackTrace(System.err);
      return new Result(
          schedule, Map.of(), e, List.of(), List.of(), Map.of(), 0, 0, 0, Duration.ZERO);
    }
  }

  private Result judged() {
    Instant began = Instant.now();
    Throwable error = null;
    try (BackgroundClients onlookers = new BackgroundClients(scene)) {
      play(onlookers);
    } catch (ProgressWaiter.Stall stall) {
      scene.note("stalled");
    } catch (RuntimeException | AssertionError e) {
      error = e;
    }
    scene.replicas.forEach(replica -> replica.turnout.close());
    scene.traffic.stopProducing();
    scene.traffic.sweep();
    RouteHistory history = scene.history;
    Map<Checker, List<String>> broken = Checker.judge(history);
    if (error != null) {
      // The queues were never drained.
      broken.remove(Checker.LOST);
    }
    return new Result(
        scene.schedule,
        broken,
        error,
        faults,
        history.all(HistoryEvent.Rerouted.class).map(HistoryEvent.Rerouted::took).toList(),
        checked(history),
        history.publishedCount(),
        history.repeats().size(),
        history.onBothSides(),
        Duration.between(began, Instant.now()));
  }

  private static Map<String, Long> checked(RouteHistory history) {
    List<HistoryEvent.Shown> answers = history.all(HistoryEvent.Shown.class).toList();
    Map<String, Long> checked = new HashMap<>();
    checked.put("messages owed to the candidate", new SideChecker(history).owedToCandidate());
    checked.put("verdicts", (long) answers.size());
    checked.put("passes", answers.stream().filter(HistoryEvent.Shown::pass).count());
    checked.put("depths", answers.stream().filter(shown -> shown.shadowDepth() != null).count());
    for (HistoryEvent.Tally tally : HistoryEvent.Tally.values()) {
      checked.put(tally.label(), history.total(tally));
    }
    return checked;
  }

  private void play(BackgroundClients onlookers) {
    RouteTraffic traffic = scene.traffic;
    traffic.publish(scene.queues.of(Side.SHADOW), Origin.SHADOW, DECOYS);
    scene.history.add(
        new HistoryEvent.Known(
            HistoryEvent.Fact.SHADOW_HOLDS_MESSAGES, traffic.lastFailure() == null));
    traffic.publish(scene.queues.shadowDlq, Origin.SHADOW, DECOYS);
    scene.replicas.forEach(RouterProcess::launch);
    scene.awaitShare();
    scene.floor.set(scene.share());
    onlookers.start();
    FaultSchedule.Evidence evidence = scene.schedule.evidence();
    if (evidence == FaultSchedule.Evidence.FIRST_STEP) {
      onlookers.earnPass();
    }
    traffic.produce();
    for (FaultSchedule.Episode episode : scene.schedule.episodes()) {
      faults.addAll(new FaultInjector(scene, episode).play());
    }
    traffic.stopProducing();
    scene.awaitShare();
    CompletableFuture<Void> report =
        evidence == FaultSchedule.Evidence.LEGACY_ONLY
            ? onlookers.compare()
            : CompletableFuture.completedFuture(null);
    if (scene.share() > 0) {
      scene.recallCandidate();
    }
    scene.progress.awaitArrivals();
    scene.progress.await("new messages are split at the share", this::splitsExactly);
    scene.progress.await(
        "the source is drained", () -> scene.queues.broker.isDrained(scene.queues.source));
    report.join();
    onlookers.finish();
  }

  /** False while a breaker still sends the candidate's keys to legacy. */
  private boolean splitsExactly() {
    Set<TestMessage> probes =
        Set.copyOf(scene.traffic.publish(scene.queues.source, Origin.SOURCE, 50));
    scene.progress.awaitArrivals();
    List<RouteHistory.Arrival> arrivals =
        scene.history.arrivals().filter(arrival -> probes.contains(arrival.sample())).toList();
    return !arrivals.isEmpty()
        && arrivals.stream()
            .allMatch(
                arrival ->
                    (arrival.side() == Side.CANDIDATE)
                        == (arrival.sample().bucket(RunEnvironment.ROUTE) < scene.share() * 100));
  }

  private void keep(Path folder, @Nullable Throwable error) throws IOException {
    for (int i = 0; i < scene.replicas.size(); i++) {
      scene.replicas.get(i).keep(folder.resolve("router-" + i));
    }
    scene.note("the last failure of a producer or consumer: " + scene.traffic.lastFailure());
    try (PrintWriter out = new PrintWriter(folder.resolve("faults.txt").toFile(), UTF_8)) {
      scene.diary().forEach(out::println);
      if (error != null) {
        error.printStackTrace(out);
      }
    }
    Files.write(
        folder.resolve("history.txt"),
        scene.history.events().stream().map(HistoryEvent::toString).toList());
  }
}
