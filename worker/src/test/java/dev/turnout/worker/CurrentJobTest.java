package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.turnout.testkit.Waits;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CurrentJobTest {
  private final InMemoryWorker queue =
      new InMemoryWorker().set("timeout", "1s").set("attempts", 1).add("{'id':'a'}");

  @Test
  void aJobThatIsPreparedToCommitOutlivesItsTimeout() {
    queue.run(
        (payload, job) -> {
          CurrentJob.get().orElseThrow().prepareToCommit();
          assertThat(new CountDownLatch(1).await(1500, TimeUnit.MILLISECONDS)).isFalse();
        });

    assertThat(queue.endings()).containsExactly("success");
  }

  @Test
  void aJobThatHasTimedOutCannotPrepareToCommit() {
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();

    queue.run(
        (payload, job) -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException timedOut) {
            refusal.complete(catchThrowable(CurrentJob.get().orElseThrow()::prepareToCommit));
          }
        });

    assertThat(queue.endings()).containsExactly("Timeout");
    assertThat(refusal).succeedsWithin(Waits.LIMIT).isInstanceOf(CancellationException.class);
  }
}
