package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.testkit.Waits;
import dev.turnout.worker.settings.RetryBackoff;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FailuresTest {
  private static final String JOB = "{'id':'a','type':'paid'}";
  private final InMemoryWorker desk = new InMemoryWorker();

  @Test
  void spreadsEachDelayFromZeroToACeilingThatDoublesUpToTheCap() {
    RetryBackoff backoff = new RetryBackoff(Duration.ofSeconds(1), Duration.ofSeconds(60));
    Map.of(1, 1000, 2, 2000, 6, 32_000, 7, 60_000, 10_000, 60_000)
        .forEach(
            (failures, ceiling) -> {
              LongSummaryStatistics delays =
                  LongStream.range(0, 2000)
                      .map(n -> backoff.after(failures).toMillis())
                      .summaryStatistics();
              assertThat(delays.getMin()).isBetween(0L, ceiling / 20L);
              assertThat(delays.getMax()).isBetween(ceiling * 19L / 20, (long) ceiling);
              assertThat(delays.getAverage()).isBetween(ceiling * 0.45, ceiling * 0.55);
            });
  }

  @Test
  void interruptsAJobAtItsTimeoutAndRefusesItsLaterEffects() {
    AtomicInteger sent = new AtomicInteger();
    desk.set("attempts", 2)
        .add(JOB)
        .run(
            desk.worker()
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
    assertThat(desk.endings()).containsExactly("Timeout", "Timeout");
    assertThat(desk.buried).extracting(FailureMarks::attempts).containsExactly(2);
    assertThat(sent).hasValue(0);
  }

  @Test
  void turnsUnhealthyAndKeepsTheKeyWhileAHandlerIgnoresItsTimeout() {
    Semaphore release = new Semaphore(0);
    desk.set("timeout", "1s").set("key", "k").add("{'id':'a','k':1}").add("{'id':'b','k':1}");
    try (RunningWorker worker =
        desk.worker()
            .handle("*", JsonNode.class, (payload, job) -> release.acquireUninterruptibly())
            .start()) {
      Waits.forThat("it times out").until(() -> !desk.outcomes.isEmpty());
      Waits.forThat("nothing else runs")
          .during(Duration.ofMillis(200))
          .until(() -> !worker.isHealthy() && release.getQueueLength() == 1);
      release.release(2);
      Waits.forThat("it recovers").until(() -> desk.outcomes.size() == 2 && worker.isHealthy());
    }
    assertThat(desk.endings()).containsExactly("Timeout", "success");
  }

  @Test
  void findsAPermanentFailureInsideAWrapperAndRetriesAnError() {
    desk.set("attempts", 5)
        .add(JOB)
        .run(
            (payload, job) -> {
              if (job.attempt() == 1) {
                throw new StackOverflowError();
              }
              throw new CompletionException(new PermanentFailure("no"));
            });
    assertThat(desk.outcomes)
        .extracting(Outcome::result)
        .containsExactly(Outcome.Result.RETRY, Outcome.Result.FAILED);
  }

  @Test
  void survivesAPointInTimeThatWasTakenForADelay() {
    desk.set("attempts", 2)
        .add(JOB)
        .run(
            (payload, job) -> {
              throw new RetryLater("busy", Duration.ofSeconds(1_800_000_000_000L));
            });
    assertThat(desk.buried.remove().reason()).endsWith("cannot wait for over a year: busy");
  }

  @Test
  void deadLettersWhatNoHandlerTakes() {
    desk.set("attempts", 5).set("concurrency", 1).add(JOB).add("{'id':'b'}").add("<html>").add("");
    desk.run(desk.worker().handle("refunded", JsonNode.class, (payload, job) -> {}));
    assertThat(desk.endings())
        .containsExactly("NoHandler", "NoHandler", "MalformedPayload", "MalformedPayload");
    assertThat(desk.buried).extracting(FailureMarks::attempts).containsOnly(1);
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
    desk.set("attempts", 2)
        .add(JOB)
        .run((payload, job) -> mail.run(() -> assertThat(job.attempt()).isGreaterThan(1)));
    assertThat(desk.endings())
        .hasSizeGreaterThan(3)
        .contains(Unavailable.class.getName())
        .endsWith("success");
  }
}
