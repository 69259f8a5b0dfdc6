package dev.turnout.app.worker;

import dev.turnout.worker.JobContext;
import dev.turnout.worker.Worker;
import java.sql.SQLException;
import java.util.Map;

/** A worker process that adds one row for each job, to a table that would take it twice. */
public final class ChargingWorker {
  private ChargingWorker() {}

  public static void main(String[] arguments) {
    Worker.named("orders")
        .handle("order.paid", WorkerTestBed.Order.class, ChargingWorker::charge)
        .run();
  }

  static void charge(WorkerTestBed.Order order, JobContext job)
      throws SQLException, InterruptedException {
    job.insert("charges", Map.of("number", order.number()));
    // So that a kill finds writes that are not committed yet.
    Thread.sleep(5);
  }
}
