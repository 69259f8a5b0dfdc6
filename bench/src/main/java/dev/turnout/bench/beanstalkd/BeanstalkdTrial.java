package dev.turnout.bench.beanstalkd;

import dev.turnout.bench.Audit;
import dev.turnout.bench.DrainProgress;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/** One router draining a filled tube on a fresh server. */
final class BeanstalkdTrial {
  private static final String SOURCE = "orders";
  private static final String LEGACY = "orders.legacy";
  private static final String CANDIDATE = "orders.candidate";
  private static final long PRIORITY = 7;
  private static final long TTR = 90;
  private static final Duration POLL = Duration.ofMillis(10);

  private BeanstalkdTrial() {}

  static TrialFigures run(int count, boolean turnout, String... flags) {
    try (Beanstalkd server = new Beanstalkd(flags);
        BeanstalkdClient client = server.connect().use(SOURCE)) {
      for (int n = 0; n < count; n++) {
        client.put(Orders.body(n), PRIORITY, 0, TTR);
      }
      TrialFigures reading;
      try (Server router = turnout ? startTurnout(server) : startForwarder(server)) {
        DrainProgress progress =
            new DrainProgress(count)
                .withCpuOf("router", router.handle())
                .withCpuOf("broker", server.handle());
        Waits.forThat("the source is drained")
            .pollInterval(POLL)
            .until(() -> progress.reached(count - client.count(SOURCE, "ready", "reserved")));
        reading = progress.figures().with("peak MB", Processes.peakMegabytes(router.handle()));
      }
      Audit audit = new Audit(count);
      readBack(server, LEGACY, turnout ? audit::legacy : audit::anywhere);
      readBack(server, CANDIDATE, audit::candidate);
      audit.requireExact();
      return reading;
    }
  }

  private static void readBack(Beanstalkd server, String tube, Consumer<byte[]> audit) {
    try (BeanstalkdClient client = server.connect().watchOnly(tube)) {
      for (BeanstalkdClient.Taken job = client.take(); job != null; job = client.take()) {
        if (job.priority() != PRIORITY || job.ttr() != TTR) {
          throw new AssertionError("A job lost its priority or TTR");
        }
        audit.accept(job.body());
      }
    }
  }

  private static Server startTurnout(Beanstalkd server) {
    String yaml =
        """
        routes:
          %s:
            broker: beanstalk://127.0.0.1:%d
            source: %s
            legacy: %s
            candidate: %s
            key: order_id
            share: %d
        """
            .formatted(Orders.ROUTE, server.port(), SOURCE, LEGACY, CANDIDATE, Orders.SHARE);
    return Processes.turnout(new Turnout().configure(yaml));
  }

  private static Server startForwarder(Beanstalkd server) {
    Path script = Scratch.checkout().resolve("bench/src/main/php/beanstalkd-forwarder.php");
    return Server.start(
        new ProcessBuilder(
            "php", script.toString(), Integer.toString(server.port()), SOURCE, LEGACY),
        Scratch.folder("forwarder").resolve("log"));
  }
}
