package dev.turnout.app.worker;

import dev.turnout.worker.Worker;
import java.util.concurrent.CountDownLatch;

/** A worker process that never finishes the first message, and prints each number that it runs. */
public final class StuckWorker {
  private StuckWorker() {}

  public static void main(String[] arguments) {
    Worker.named("orders")
        .handle(
            "order.paid",
            WorkerTestBed.Order.class,
            (order, job) -> {
              System.out.println("ran " + order.number());
              if (order.number() == 0) {
                new CountDownLatch(1).await();
              }
            })
        .run();
  }
}
