package dev.turnout.app.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.util.List;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.junit.jupiter.api.Test;

/** A job that ends the worker's process, on the brokers that do not count deliveries. */
class CrashingJobTest {
  /** Two before the job runs alone, and two more before it is dead-lettered. */
  private static final int CRASHES = 4;

  @Test
  void endsAsADeadLetterOnKafka() {
    KafkaFixture kafka = KafkaFixture.shared();
    try (WorkerTestBed bed = new WorkerTestBed(kafka)) {
      // Evicting the dead member saves the next worker the wait for its session timeout.
      endsAsADeadLetter(
          bed.set("lease", "30s"),
          () ->
              Waits.forThat("the dead worker has left the group")
                  .until(
                      kafka
                              .topics
                              .admin
                              .removeMembersFromConsumerGroup(
                                  bed.queue, new RemoveMembersFromConsumerGroupOptions())
                              .all()
                          ::isDone));
    }
  }

  @Test
  void endsAsADeadLetterOnAClassicRabbitQueue() {
    try (WorkerTestBed bed =
        new WorkerTestBed(new RabbitFixture(RabbitServer.shared(), "classic"))) {
      endsAsADeadLetter(bed, () -> {});
    }
  }

  private static void endsAsADeadLetter(WorkerTestBed bed, Runnable afterCrash) {
    // All have one key, so the others can run only once the first is out of the way.
    List<TestMessage> jobs = bed.set("key", "order_id").publish(0, 4, number -> 7);

    for (int crash = 0; crash < CRASHES; crash++) {
      Server worker = bed.launch(HaltingWorker.class);
      assertThat(worker.awaitExit()).as(worker.log()).isEqualTo(HaltingWorker.EXIT);
      assertThat(ran(worker)).isEmpty();
      afterCrash.run();
    }
    Server survivor = bed.launch(HaltingWorker.class);
    survivor.awaitThat("the jobs behind it have run", () -> ran(survivor).contains("ran 3"));
    survivor.stop();

    assertThat(ran(survivor)).containsExactly("ran 1", "ran 2", "ran 3");
    bed.awaitEmpty();
    assertThat(bed.deadLetters())
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(new String(letter.message().body(), UTF_8)).isEqualTo(jobs.get(0).body());
              assertThat(letter.reason()).contains("TooManyDeliveries");
            });
  }

  private static List<String> ran(Server worker) {
    return worker.log().lines().filter(line -> line.startsWith("ran ")).toList();
  }
}
