package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Jobs that were running when earlier workers died. */
class CrashesTest {
  private final InMemoryWorker harness = new InMemoryWorker();
  private final List<String> events = new CopyOnWriteArrayList<>();

  @Test
  void suspectsRunAloneAndOnlyOneThatDiedAloneTwiceIsGivenUp() {
    harness.addAgain("{'id':'once'}", 1, 1).add("{'id':'new'}");
    harness.addAgain("{'id':'twice'}", 1, 2).addAgain("{'id':'thrice'}", 1, 3);
    harness.addAgain("{'id':'delivered often'}", 4, 0).addAgain("{'id':'fatal'}", 1, 4);
    CountDownLatch together = new CountDownLatch(2);
    harness.run(
        (payload, job) -> {
          events.add(job.messageId());
          if (List.of("once", "new").contains(job.messageId())) {
            together.countDown();
            together.await();
          }
          Thread.sleep(20);
          events.add(job.messageId());
        });

    assertThat(events)
        .containsSequence("twice", "twice")
        .containsSequence("thrice", "thrice")
        .containsSequence("delivered often", "delivered often")
        .doesNotContain("fatal");
    assertThat(harness.buried).singleElement().asString().contains("TooManyDeliveries");
  }

  @Test
  void jobsThatWaitedBehindTheFatalOneOfTheirKeyStillRun() {
    harness.set("key", "order");
    harness.addAgain("{'id':'fatal','order':7}", 22, 0).addAgain("{'id':'next','order':7}", 22, 0);

    assertThat(harness.run((payload, job) -> {}).endings())
        .containsExactly("TooManyDeliveries", "success");
  }

  @Test
  void aSuspectDoesNotWaitForAHandlerThatHangs() {
    Semaphore released = new Semaphore(0);
    harness.set("timeout", "200ms").add("{'id':'hangs'}");
    harness.run(
        (payload, job) -> {
          if (job.messageId().equals("hangs")) {
            harness.addAgain("{'id':'suspect'}", 1, 2);
            released.acquireUninterruptibly();
          }
          events.add(job.messageId());
          released.release();
        });

    assertThat(events).containsExactlyInAnyOrder("suspect", "hangs");
  }
}
