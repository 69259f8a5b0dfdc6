package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Jobs that were running when earlier workers died. */
class CrashesTest {
  private final InMemoryWorker desk = new InMemoryWorker();
  private final List<String> events = new CopyOnWriteArrayList<>();

  @Test
  void suspectsRunAloneAndOnlyOneThatDiedAloneTwiceIsGivenUp() {
    desk.addAgain("{'id':'once'}", 1, 1).add("{'id':'new'}");
    desk.addAgain("{'id':'twice'}", 1, 2).addAgain("{'id':'thrice'}", 1, 3);
    desk.addAgain("{'id':'delivered often'}", 4, 0).addAgain("{'id':'fatal'}", 1, 4);
    CountDownLatch together = new CountDownLatch(2);
    desk.run(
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
    assertThat(desk.buried).singleElement().asString().contains("TooManyDeliveries");
  }

  @Test
  void jobsThatWaitedBehindTheFatalOneOfTheirKeyStillRun() {
    desk.set("key", "order");
    desk.addAgain("{'id':'fatal','order':7}", 22, 0).addAgain("{'id':'next','order':7}", 22, 0);

    assertThat(desk.run((payload, job) -> {}).endings())
        .containsExactly("TooManyDeliveries", "success");
  }

  @Test
  void aSuspectDoesNotWaitForAHandlerThatHangs() {
    Semaphore released = new Semaphore(0);
    desk.set("timeout", "200ms").add("{'id':'hangs'}");
    desk.run(
        (payload, job) -> {
          if (job.messageId().equals("hangs")) {
            desk.addAgain("{'id':'suspect'}", 1, 2);
            released.acquireUninterruptibly();
          }
          events.add(job.messageId());
          released.release();
        });

    assertThat(events).containsExactlyInAnyOrder("suspect", "hangs");
  }
}
