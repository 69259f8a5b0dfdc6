package dev.turnout.bench.rabbitmq;

import dev.turnout.bench.Audit;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.time.Duration;
import java.util.function.Supplier;

/** A filled source, emptied by a fresh contender and timed from first delivery to last. */
record RabbitDrain(RabbitServer server, RabbitFixture rabbit, int messages, int bodyBytes) {
  static final String PEAK = "peak MB";
  static final String SKIPPED = "copies skipped";

  TrialFigures by(Supplier<Router> contender) {
    return run(contender, false);
  }

  /** Turnout at {@code mirror: 100}, where every legacy message must also reach the shadow. */
  TrialFigures mirrored() {
    return run(() -> Router.turnout(server, 100), true);
  }

  private TrialFigures run(Supplier<Router> contender, boolean mirrored) {
    try (RabbitTrialQueues queues = new RabbitTrialQueues(rabbit)) {
      queues.fill(messages, bodyBytes);
      TrialFigures reading;
      boolean ownHash;
      try (Router router = contender.get()) {
        reading = time(queues, router);
        ownHash = router.process() == null;
      }
      if (mirrored) {
        reading.with(
            SKIPPED,
            (double)
                (rabbit.ready(RabbitTrialQueues.LEGACY) - rabbit.ready(RabbitTrialQueues.SHADOW)));
      }
      Audit audit = new Audit(messages, bodyBytes);
      rabbit.drain(RabbitTrialQueues.LEGACY, ownHash ? audit::anywhere : audit::legacy);
      rabbit.drain(RabbitTrialQueues.CANDIDATE, ownHash ? audit::anywhere : audit::candidate);
      audit.requireExact();
      return reading;
    }
  }

  private TrialFigures time(RabbitTrialQueues queues, Router router) {
    ProcessHandle broker = server.process().handle();
    // A busy quorum queue can answer 0, which must not start the clock.
    queues.awaitDepth(depth -> depth < messages && depth > 0, RabbitTrialQueues.SOURCE);
    long start = System.nanoTime();
    Duration routerCpu = router.cpu();
    Duration brokerCpu = Processes.cpu(broker);
    queues.awaitDepth(
        depth -> depth >= messages, RabbitTrialQueues.LEGACY, RabbitTrialQueues.CANDIDATE);
    TrialFigures reading =
        TrialFigures.rate(messages, Duration.ofNanos(System.nanoTime() - start))
            .withCpu("broker", Processes.cpu(broker).minus(brokerCpu), messages);
    Server process = router.process();
    return process == null
        ? reading
        : reading
            .withCpu("router", router.cpu().minus(routerCpu), messages)
            .with(PEAK, Processes.peakMegabytes(process.handle()));
  }
}
