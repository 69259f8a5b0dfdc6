package dev.turnout.bench.paths;

import dev.turnout.bench.OperatorLatency;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** One process that starts with a backlog on each of its routes, and then stands idle. */
final class ManyRoutes {
  private static final Duration IDLE = Duration.ofSeconds(5);

  private ManyRoutes() {}

  static TrialFigures of(BrokerFixture broker, int count, int each) throws InterruptedException {
    List<TestMessage> samples = Counters.skewed(0, each);
    List<TestRoute> routes = Stream.generate(() -> new TestRoute(broker)).limit(count).toList();
    StringBuilder yaml = new StringBuilder("routes:\n");
    for (TestRoute route : routes) {
      route.deliveries.published(samples);
      broker.publish(route.source, samples);
      yaml.append(route.yaml(10, 0).replace("routes:\n  " + TestRoute.NAME, "  " + route.source));
    }

    try (Turnout turnout = new Turnout().through(Processes.launcher()).configure(yaml.toString())) {
      long began = System.nanoTime();
      turnout.start();
      TrialFigures reading = new TrialFigures().with("ready s", (System.nanoTime() - began) / 1e9);
      turnout.router().awaitThat("all is routed", () -> afterAPause(turnout) >= count * each);
      reading.with("drained s", (System.nanoTime() - began) / 1e9);

      ProcessHandle process = turnout.router().handle();
      Thread.sleep(IDLE.toMillis());
      Duration cpu = Processes.cpu(process);
      Thread.sleep(IDLE.toMillis());
      reading
          .with(
              "idle % of a core",
              100.0 * Processes.cpu(process).minus(cpu).toNanos() / IDLE.toNanos())
          .with("peak MB", Processes.peakMegabytes(process));
      OperatorLatency.time(turnout, routes.get(0).source, reading);
      reading.with(
          "check s",
          OperatorLatency.seconds(() -> Processes.command(turnout, "check").assertExit(0)));
      turnout.router().stop();
      routes.forEach(route -> route.awaitIn(samples, route.legacy, route.candidate));
      return reading;
    }
  }

  /** The metrics of so many routes cost enough to slow what they measure. */
  private static double afterAPause(Turnout turnout) {
    LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
    return turnout.metric(Counters.ROUTED);
  }
}
