package dev.turnout.brokers.beanstalkd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InspectionTest {
  private final BeanstalkdTestRoute scene = new BeanstalkdTestRoute(Beanstalkd.shared());

  @AfterEach
  void close() {
    scene.close();
  }

  @Test
  void aTubeThatDoesNotExistIsEmptyAndCheckSuspectsATypo() {
    assertThat(scene.probe(scene.legacy)).isEqualTo(new QueueState(0L, 0L, 0L, 0, Duration.ZERO));
    assertThat(scene.broker.check())
        .hasSize(2)
        .allMatch(finding -> !finding.isError() && finding.text().contains("spelling"));

    scene.client.use(scene.source).watchOnly(scene.legacy);
    assertThat(scene.broker.check()).isEmpty();
    scene.client.ask("pause-tube " + scene.legacy + " 600");
    assertThat(scene.broker.check()).singleElement().asString().contains("paused");
  }

  @Test
  void probesDepthAndConsumersWithoutReserving() {
    scene.put(scene.legacy, "taken", 0, 60);
    String id = scene.put(scene.legacy, "ready", 0, 60);
    scene.put(scene.legacy, "delayed", 600, 60);
    scene.client.watchOnly(scene.legacy).ask("reserve");

    assertThat(scene.probe(scene.legacy))
        .usingRecursiveComparison()
        .ignoringFields("age")
        .isEqualTo(new QueueState(1L, 1L, 1L, 1, null));
    assertThat(scene.client.stats("stats-job " + id)).containsEntry("reserves", 0L);
  }

  @Test
  void ageLeavesOutTheDelay() {
    String id = scene.put(scene.legacy, "delayed", 1, 60);
    Duration age =
        Waits.forThat("it has waited")
            .until(() -> scene.probe(scene.legacy).age(), seen -> !seen.isZero());
    assertThat(age.toSeconds()).isBetween(1L, scene.client.stats("stats-job " + id).get("age") - 1);
  }

  @Test
  void aRetriedJobsAgeIsUnknownUntilItHasBeenSeenWaiting() {
    String id = scene.put(scene.legacy, "retried", 0, 60);
    scene.client.watchOnly(scene.legacy).ask("reserve");
    scene.client.ask("release " + id + " 1024 0");
    long start = System.nanoTime();

    assertThat(scene.probe(scene.legacy).age()).isNull();
    assertThat(scene.probe(scene.legacy).age())
        .isPositive()
        .isLessThan(Duration.ofNanos(System.nanoTime() - start));
  }

  @Test
  void buriedJobsAreADeadLetterQueue() {
    String buried = scene.legacy + ":buried";
    scene.sink(buried, PlainMessage.of("old"));
    DeadLetterCounter letters = scene.broker.deadLetterCounter(QueueRef.named(buried));
    String cursor = letters.since(null).cursor();
    String id = scene.put(scene.legacy, "failing", 0, 60);
    scene.put(scene.legacy, "in progress", 0, 60);
    scene.client.watchOnly(scene.legacy).ask("reserve");
    scene.client.ask("bury " + id + " 1024");
    scene.client.ask("reserve");

    assertThat(letters.since(cursor))
        .returns(1L, DeadLetterCounter.Arrivals::count)
        .returns(null, DeadLetterCounter.Arrivals::doubt);
    assertThat(scene.client.count(scene.legacy, "buried")).isEqualTo(2);
    assertThatThrownBy(() -> scene.broker.source(QueueRef.named(buried)))
        .hasMessageContaining("kick");
  }
}
