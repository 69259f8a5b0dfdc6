package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FailuresTest {
  private static final String JOB = "{'id':'a','type':'paid'}";
  private final InMemoryWorker harness = new InMemoryWorker();

  @Test
  void interruptsAJobAtItsTimeoutAndRefusesItsLaterEffects() {
    AtomicInteger sent = new AtomicInteger();
    harness
        .set("attempts", 2)
        .add(JOB)
        .run(
            harness
                .worker()
                .handle(
                    "paid",
                    JsonNode.class,
                    Duration.ofMillis(50),
                    (payload, job) -> {
                      try {
                        new CountDownLatch(1).await();
                      } catch (InterruptedException e) {
                        job.effect("email", Map.of(), sent::incrementAndGet);
                      }
                    }));
    assertThat(harness.endings()).containsExactly("Timeout", "Timeout");
    assertThat(harness.buried).extracting(FailureMarks::attempts).containsExactly(2);
    assertThat(sent).hasValue(0);
  }

  @Test
  void turnsUnhealthyAndKeepsTheKeyWhileAHandlerIgnoresItsTimeout() {
    Semaphore release = new Semaphore(0);
    harness.set("timeout", "1s").set("key", "k").add("{'id':'a','k':1}").add("{'id':'b','k':1}");
    try (RunningWorker worker =
        harness
            .worker()
            .handle("*", JsonNode.class, (payload, job) -> release.acquireUninterruptibly())
            .start()) {
      Waits.forThat("it times out").until(() -> !harness.outcomes.isEmpty());
      Waits.forThat("nothing else runs")
          .during(Duration.ofMillis(200))
          .until(() -> !worker.isHealthy() && release.getQueueLength() == 1);
      release.release(2);
      Waits.forThat("it recovers").until(() -> harness.outcomes.size() == 2 && worker.isHealthy());
    }
    assertThat(harness.endings()).containsExactly("Timeout", "success");
  }

  @Test
  void findsAPermanentFailureInsideAWrapperAndRetriesAnError() {
    harness
        .set("attempts", 5)
        .add(JOB)
        .run(
            (payload, job) -> {
              if (job.attempt() == 1) {
                throw new StackOverflowError();
              }
              throw new CompletionException(new PermanentFailure("no"));
            });
    assertThat(harness.outcomes)
        .extracting(Outcome::result)
        .containsExactly(Outcome.Result.RETRY, Outcome.Result.FAILED);
  }

  @Test
  void survivesAPointInTimeThatWasTakenForADelay() {
    harness
        .set("attempts", 2)
        .add(JOB)
        .run(
            (payload, job) -> {
              throw new RetryLater("busy", Duration.ofSeconds(1_800_000_000_000L));
            });
    assertThat(harness.buried.remove().reason()).endsWith("cannot wait for over a year: busy");
  }

  @Test
  void deadLettersWhatNoHandlerTakes() {
    harness
        .set("attempts", 5)
        .set("concurrency", 1)
        .add(JOB)
        .add("{'id':'b'}")
        .add("<html>")
        .add("");
    harness.run(harness.worker().handle("refunded", JsonNode.class, (payload, job) -> {}));
    assertThat(harness.endings())
        .containsExactly("NoHandler", "NoHandler", "MalformedPayload", "MalformedPayload");
    assertThat(harness.buried).extracting(FailureMarks::attempts).containsOnly(1);
  }

  @Test
  void aBreakerOpensTriesOneCallAndCloses() throws Exception {
    Dependency mail = new Dependency("mail", Waits.LIMIT, 2, Duration.ofMillis(500));
    JobContext.Action down =
        () -> {
          throw new IOException("down");
        };
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(
              () ->
                  mail.run(
                      () -> {
                        throw new PermanentFailure("no such address");
                      }))
          .isInstanceOf(PermanentFailure.class);
    }
    assertThatThrownBy(() -> mail.run(down)).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> mail.run(down)).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> mail.run(down)).isInstanceOf(Unavailable.class);
    Waits.forThat("one call is tried")
        .ignoreException(Unavailable.class)
        .until(
            () ->
                mail.call(
                    () -> {
                      assertThatThrownBy(() -> mail.run(down))
                          .as("a second, during the trial")
                          .isInstanceOf(Unavailable.class);
                      return true;
                    }));
    assertThatThrownBy(() -> mail.run(down)).isInstanceOf(IOException.class);
    assertThat(mail.call(() -> 7)).isEqualTo(7);
  }

  @Test
  void aCallTimesOutOnASilentSocket() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new Socket(silent.getInetAddress(), silent.getLocalPort())) {
      Dependency tax = new Dependency("tax", Duration.ofMillis(50));
      assertThatThrownBy(() -> tax.call(() -> socket.getInputStream().read()))
          .isInstanceOf(TimeoutException.class)
          .hasMessage("tax did not answer in 50 ms.");
    }
  }

  @Test
  void anOpenBreakerUsesUpNoAttempts() {
    Dependency mail = new Dependency("mail", Waits.LIMIT, 1, Duration.ofMillis(500));
    harness
        .set("attempts", 2)
        .add(JOB)
        .run((payload, job) -> mail.run(() -> assertThat(job.attempt()).isGreaterThan(1)));
    assertThat(harness.endings())
        .hasSizeGreaterThan(3)
        .contains(Unavailable.class.getName())
        .endsWith("success");
  }
}
