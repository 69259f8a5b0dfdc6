package dev.turnout.bench.backlog;

import dev.turnout.bench.DrainProgress;
import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.common.Stopwatch;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Times Turnout and a one-job-at-a-time forwarder on the same backlog. Each starts as a fresh
 * process.
 */
public record BacklogDrain(SourceBacklog backlog, PhpJobs jobs) {
  private static final String TURNOUT = "Turnout";
  private static final String FORWARDER = "one at a time";
  private static final double TARGET = 5;
  private static final int CHUNK = 10_000;

  /** Runs one case. The forwarder gets fewer jobs, as its rate does not depend on their number. */
  public void compare(Harness harness, String title, int routed, int forwarded) throws Exception {
    Medians medians =
        harness.measure(
            title,
            new Harness.Contender(TURNOUT, () -> turnout(harness.scaled(routed))),
            new Harness.Contender(FORWARDER, () -> forwarder(harness.scaled(forwarded))));
    harness.atLeast(
        title + ", Turnout / " + FORWARDER,
        medians.ratio(TURNOUT, FORWARDER, TrialFigures.WARM_RATE),
        TARGET);
  }

  private TrialFigures turnout(int count) {
    fill(count);
    String route =
        """
        %s
        format: %s
        source: %s
        legacy: %s
        candidate: %s
        key: orderId
        share: %s"""
            .formatted(
                backlog.fixture().routeYaml(),
                jobs.format(),
                SourceBacklog.SOURCE,
                SourceBacklog.LEGACY,
                SourceBacklog.CANDIDATE,
                Orders.SHARE);
    Turnout turnout =
        new Turnout().configure("routes:\n  " + Orders.ROUTE + ":\n" + route.indent(4));
    TrialFigures reading;
    try (Server router = Processes.turnout(turnout)) {
      reading =
          watch(router, new DrainProgress(count).withCpuOf("router", router.handle()), count)
              .with("peak MB", Processes.peakMegabytes(router.handle()));
      router.stop();
    }
    audit(SourceBacklog.CANDIDATE, count, number -> Orders.isCandidate(Orders.key(number)));
    audit(SourceBacklog.LEGACY, count, number -> !Orders.isCandidate(Orders.key(number)));
    return reading;
  }

  private TrialFigures forwarder(int count) {
    fill(count);
    List<String> command = new ArrayList<>();
    command.addAll(List.of("php", Scratch.checkout().resolve("bench/php/forward.php").toString()));
    command.addAll(backlog.forwarder());
    TrialFigures reading;
    try (Server php =
        Server.start(new ProcessBuilder(command), Scratch.folder("php").resolve("log"))) {
      reading = watch(php, new DrainProgress(count), count);
      php.awaitExit();
    }
    audit(SourceBacklog.LEGACY, count, number -> true);
    return reading;
  }

  private void fill(int count) {
    backlog.reset();
    for (int from = 0; from < count; from += CHUNK) {
      backlog.add(
          IntStream.range(from, Math.min(count, from + CHUNK)).mapToObj(jobs::body).toList());
    }
  }

  private TrialFigures watch(Server process, DrainProgress progress, int count) {
    Stopwatch running = Stopwatch.started();
    while (true) {
      boolean alive = process.handle().isAlive();
      if (progress.reached(backlog.moved(count))) {
        return progress.figures();
      }
      if (!alive || running.isOver(Waits.LIMIT)) {
        throw new AssertionError("The backlog was not moved:\n" + process.log());
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  /** Fails unless the queue holds exactly its jobs, intact and in order. */
  private void audit(String queue, int count, IntPredicate belongs) {
    Iterator<String> expected =
        IntStream.range(0, count).filter(belongs).mapToObj(jobs::body).iterator();
    List<String> taken;
    do {
      taken = backlog.fixture().take(queue);
      for (String body : taken) {
        if (!expected.hasNext() || !expected.next().equals(body)) {
          throw new AssertionError(queue + " holds a job that does not belong there: " + body);
        }
      }
    } while (!taken.isEmpty());
    if (expected.hasNext()) {
      throw new AssertionError(queue + " lacks " + expected.next());
    }
  }
}
