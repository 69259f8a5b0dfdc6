package dev.turnout.app.worker;

import dev.turnout.worker.Worker;

/**
 * A worker process that the first message ends at once. It prints each other number that it runs.
 */
public final class HaltingWorker {
  static final int EXIT = 42;

  private HaltingWorker() {}

  public static void main(String[] arguments) {
    Worker.named("orders")
        .handle(
            "order.paid",
            WorkerTestBed.Order.class,
            (order, job) -> {
              if (order.number() == 0) {
                Runtime.getRuntime().halt(EXIT);
              }
              System.out.println("ran " + order.number());
            })
        .run();
  }
}
