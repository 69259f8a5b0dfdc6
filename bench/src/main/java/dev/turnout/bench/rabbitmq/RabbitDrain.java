package dev.turnout.bench.rabbitmq;

import dev.turnout.bench.Audit;
import dev.turnout.bench.DrainProgress;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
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
    DrainProgress progress =
        new DrainProgress(messages).withCpuOf("broker", server.process().handle());
    Server process = router.process();
    if (process != null) {
      progress.withCpuOf("router", process.handle());
    }
    queues.awaitDepth(progress::reached, RabbitTrialQueues.LEGACY, RabbitTrialQueues.CANDIDATE);
    return process == null
        ? progress.figures()
        : progress.figures().with(PEAK, Processes.peakMegabytes(process.handle()));
  }
}
