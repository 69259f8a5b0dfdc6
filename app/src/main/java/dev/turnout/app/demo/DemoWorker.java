package dev.turnout.app.demo;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.messages.Side;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.RunningWorker;
import dev.turnout.worker.Worker;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** One side's consumer, on the worker library. All sides run the same handler. */
final class DemoWorker implements AutoCloseable {
  private record Invoice(long orderId, BigDecimal net, BigDecimal tax) {}

  private final Set<String> finished = ConcurrentHashMap.newKeySet();
  private final Worker described;
  private RunningWorker worker;
  private volatile Invoicing code = Invoicing.CORRECT;

  DemoWorker(DemoFolder folder, Topology topology, Side side) {
    // The demo causes failures on purpose, and reports them itself.
    ((Logger) LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER)).setLevel(Level.ERROR);
    QueueRef queue = requireNonNull(topology.queue(side));
    described =
        Worker.named("invoices")
            .environment(folder.workerVariables())
            .set("key", "order_id")
            .set("attempts", 2)
            .set("backoff", "20ms")
            .set("outcomes", folder.path().resolve("logs").toString())
            .handle(DemoOrder.TYPE, DemoOrder.class, this::invoice)
            .onOutcome(this::count);
    if (queue.group() != null) {
      described.set("group", queue.group()).set("start", "earliest");
    }
    if (side == Side.SHADOW) {
      described.set("shadow_queue", queue.name());
    } else {
      described
          .set("live_queue", queue.name())
          .set("dlq", requireNonNull(topology.dlqs().get(side)).name())
          .set("database", DemoDatabase.database(folder.path()).url().toString());
    }
    worker = described.start();
  }

  private void invoice(DemoOrder order, JobContext job)
      throws SQLException, Invoicing.GatewayTimeout, InterruptedException {
    Invoicing version = code;
    version.charge(order);
    job.insert("invoices", new Invoice(order.number(), order.net(), version.tax(order)));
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
