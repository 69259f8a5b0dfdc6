package dev.turnout.brokers.rabbitmq.inspection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.inspection.QueueState;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class QueueStateEstimatorTest {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();

  private final QueueStateEstimator estimator = new QueueStateEstimator();

  @Test
  void theAgeIsThatOfTheOldestMessageStillWaiting() {
    estimator.ages().record(10, 0);
    estimator.ages().record(5, 60 * SECOND);

    assertThat(read(5, 1, 100).age()).hasSeconds(40);
    assertThat(read(6, 1, 100).age()).hasSeconds(100);
    assertThat(read(16, 1, 100).age()).isNull();
  }

  @Test
  void aBacklogOlderThanTheLogNeverLooksYounger() {
    for (int second = 0; second < 60_000; second++) {
      estimator.ages().record(1, second * SECOND);
    }

    assertThat(read(59_000, 1, 60_000).age()).isGreaterThanOrEqualTo(Duration.ofSeconds(59_000));
    assertThat(read(100, 1, 60_000).age()).hasSeconds(100);
  }

  @Test
  void aQuorumQueueThatSuddenlyLooksEmptyIsUnknownUntilItStaysSo() {
    read(500, 0, 0);

    assertThat(read(0, 0, 1).ready()).isNull();
    assertThat(read(500, 0, 2).ready()).isEqualTo(500);
    assertThat(read(0, 0, 10).ready()).isNull();
    assertThat(read(0, 0, 15).ready()).isZero();
  }

  @Test
  void aSlowEmptyAnswerIsBelievedOnlyFromAClassicQueue() {
    QueueStateEstimator.Counts slow = new QueueStateEstimator.Counts(0, 0, 0, SECOND / 4);

    assertThat(estimator.read(slow, false).ready()).isNull();
    assertThat(estimator.read(slow, true).ready()).isZero();
  }

  private QueueState read(long ready, int consumers, long second) {
    return estimator.read(
        new QueueStateEstimator.Counts(ready, consumers, second * SECOND, second * SECOND), false);
  }
}
