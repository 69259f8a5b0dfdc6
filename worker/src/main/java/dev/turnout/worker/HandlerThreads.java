package dev.turnout.worker;

import dev.turnout.common.DaemonThreads;
import dev.turnout.worker.scheduling.AttemptRunner;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.JobDisposition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs each attempt's handler on a thread, and lets the broker know in case it crashes the JVM. */
final class HandlerThreads implements AttemptRunner {
  private static final Duration TELL_WITHIN = Duration.ofSeconds(1);

  private final JobRunner runner;
  private final ExecutorService threads;

  HandlerThreads(JobRunner runner, int concurrency) {
    this.runner = runner;
    threads = Executors.newFixedThreadPool(concurrency, DaemonThreads.named("turnout-job"));
  }

  @Override
  public void admit(ClaimedJob claimed) {
    runner.markIfSuspect(claimed);
  }

  @Override
  public void start(ClaimedJob claimed, BooleanSupplier wanted, Consumer<JobDisposition> ended) {
    threads.execute(() -> attempt(claimed, wanted, ended));
  }

  private void attempt(ClaimedJob claimed, BooleanSupplier wanted, Consumer<JobDisposition> ended) {
    // Should the runner itself fail, as when memory runs out, the job must not stay held for ever.
    JobDisposition disposition = new JobDisposition.Again(Duration.ofSeconds(1), true);
    try {
      claimed.claim.beforeHandler();
      if (wanted.getAsBoolean()) {
        disposition = runner.run(claimed);
      }
      claimed.claim.afterHandler();
    } finally {
      ended.accept(disposition);
    }
  }

  @Override
  public int overdue() {
    return runner.overdue();
  }

  /** Also tells the broker that the jobs did not crash, as deploys may stop a long job often. */
  @Override
  public void abandon(List<ClaimedJob> running) throws InterruptedException {
    runner.abandon();
    Thread telling =
        DaemonThreads.named("turnout-stop")
            .newThread(() -> running.forEach(job -> job.claim.afterHandler()));
    telling.start();
    telling.join(TELL_WITHIN.toMillis());
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
