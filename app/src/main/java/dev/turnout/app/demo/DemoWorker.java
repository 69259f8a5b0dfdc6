package dev.turnout.app.demo;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.messages.Side;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.RunningWorker;
import dev.turnout.worker.Worker;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** One side's consumer, on the worker library. All sides run the same handler. */
final class DemoWorker implements AutoCloseable {
  private final Set<String> finished = ConcurrentHashMap.newKeySet();
  private final Worker described;
  private RunningWorker worker;
  private volatile Invoicing code = Invoicing.CORRECT;

  DemoWorker(DemoFolder folder, Topology topology, Side side, URI charges) {
    // The demo causes failures on purpose, and reports them itself.
    ((Logger) LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER)).setLevel(Level.ERROR);
    QueueRef queue = requireNonNull(topology.queue(side));
    described =
        Worker.named("invoices")
            .environment(folder.workerVariables())
            .set("route", DemoSystem.ROUTE)
            .set("database", DemoDatabase.database(folder.path()).url().toString())
            .set("key", "order_id")
            .set("attempts", 2)
            .set("backoff", "20ms")
            .set("outcomes", folder.path().resolve("logs").toString())
            .handle(
                DemoOrder.TYPE,
                DemoOrder.class,
                (order, job) -> new InvoiceJob(code, charges).run(order, job))
            .onOutcome(this::count);
    if (queue.group() != null) {
      described.set("group", queue.group()).set("start", "earliest");
    }
    if (side == Side.SHADOW) {
      described.set("shadow_queue", queue.name());
    } else {
      described
          .set("live_queue", queue.name())
          .set("dlq", requireNonNull(topology.dlqs().get(side)).name());
    }
    worker = described.start();
  }

  private void count(Outcome outcome) {
    if (outcome.result() != Outcome.Result.RETRY) {
      finished.add(String.valueOf(outcome.messageId()));
    }
  }

  /** Starts the worker again after {@link #close}. */
  void start() {
    worker = described.start();
  }

  void deploy(Invoicing next) {
    code = next;
  }

  /** How many messages it has invoiced or given up on. Fails if the worker has died. */
  long finished() {
    if (worker.hasStopped()) {
      worker.await();
    }
    return finished.size();
  }

  @Override
  public void close() {
    worker.close();
  }
}
