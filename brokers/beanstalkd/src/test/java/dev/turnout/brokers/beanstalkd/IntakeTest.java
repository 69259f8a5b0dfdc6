package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.beanstalkd.intake.BeanstalkdIntake;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the worker contract does not reach: short TTRs, buried letters and reclaimed retries. */
class IntakeTest {
  private static final FailureMarks MARKS = new FailureMarks("no such customer", 2, Instant.now());

  private final BeanstalkdTestRoute scene = new BeanstalkdTestRoute(Beanstalkd.shared());
  private final QueueRef queue = QueueRef.named(scene.source);
  private final QueueRef buried = QueueRef.named(scene.source + ":buried");
  private final Intake intake =
      new BeanstalkdIntake(
          new Url.Host("127.0.0.1", Beanstalkd.shared().port()),
          new WorkerSpec(queue, buried, Format.JSON, 2, 2, Duration.ofMinutes(1)));

  @AfterEach
  void close() {
    intake.close();
    scene.close();
  }

  private Claim claim(String body, int ttr) {
    scene.put(scene.source, body, 0, ttr);
    return intake.take(1, Waits.LIMIT).get(0);
  }

  @Test
  void keepsAJobPastItsTtr() {
    Claim claim = claim("a", 3);
    Waits.forThat("it stays held")
        .during(Duration.ofSeconds(4))
        .until(
            () -> {
              intake.keepAlive();
              return !claim.isLost();
            });
    assertThat(scene.client.stats("stats-job " + claim.destinationId()))
        .containsEntry("timeouts", 0L);
  }

  @Test
  void aClaimThatWasNotKeptIsLostAndComesAgain() {
    Claim lost = claim("a", 1);
    Waits.forThat("its TTR ends").until(lost::isLost);

    intake.settle(List.of(new Settlement.Finish(lost)));

    assertThat(intake.take(1, Waits.LIMIT)).extracting(Claim::attempt).containsExactly(2);
  }

  @Test
  void aRetryIsSeenAndReclaimedWithItsDelay() {
    intake.settle(List.of(new Settlement.Retry(claim("a", 60), Duration.ofMinutes(10))));
    assertThat(scene.probe(scene.source).delayed()).isEqualTo(1);

    try (Source backlog = scene.broker.backlog(queue)) {
      scene.send(backlog.fetch(Waits.LIMIT));
    }

    assertThat(scene.probe(scene.source).isEmpty()).isTrue();
    assertThat(scene.probe(scene.legacy).delayed()).isEqualTo(1);
  }

  @Test
  void buriesWithTheReasonUnlessThatMakesTheJobTooLarge() {
    String largest = "x".repeat(scene.client.stats("stats").get("max-job-size").intValue());
    for (String body : List.of("{\"a\":1}", largest)) {
      assertThat(intake.settle(List.of(new Settlement.Bury(claim(body, 60), MARKS)))).isEmpty();
    }

    assertThat(scene.probe(scene.source).isEmpty()).isTrue();
    try (DeadLetterReader box = scene.broker.openDeadLetters(buried)) {
      assertThat(box.next())
          .extracting(one -> new String(one.message().body(), UTF_8), DeadLetter::reason)
          .containsExactly(tuple("{\"a\":1}", MARKS.reason()), tuple(largest, null));
    }
  }
}
