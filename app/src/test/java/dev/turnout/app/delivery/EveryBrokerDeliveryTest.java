package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.app.delivery.TestEndpoint.Reply;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.TestMessage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class EveryBrokerDeliveryTest {
  @ParameterizedTest
  @CsvSource({
    "RABBITMQ, quorum",
    "KAFKA, topics",
    "SQS, standard",
    "SQS, fifo",
    "REDIS, symfony",
    "BEANSTALKD, tubes",
    "POSTGRESQL, laravel",
    "MARIADB, laravel",
    "SQLITE, laravel"
  })
  void deliversRollsBackAndFinishes(TestBroker broker, String layout) throws IOException {
    BrokerFixture fixture = broker.fixture(layout);
    try (DeliveredRoute test = new DeliveredRoute(fixture)) {
      TestEndpoint candidate = test.candidate.start();
      test.shadow.start();
      TestEndpoint.Behaviour working =
          request ->
              Reply.of(
                  request.number() == 7
                      ? 422
                      : request.number() % 50 == 0 && request.attempt() == 1 ? 500 : 204);
      candidate.behaviour = working;
      test.configure(100, 100, "timeout: 5s").start().awaitSplit(100, 100);
      test.route.publish(600);
      test.await(
          "all have ended", () -> candidate.done.size() == 599 && test.shadow.done.size() == 600);
      test.await(
          "one is dead",
          () ->
              fixture.take(test.route.candidateDlq).stream()
                  .anyMatch(letter -> TestMessage.numberIn(letter) == 7));
      if (broker != TestBroker.SQS || fixture.ordered()) {
        test.assertEachKeyInOrder();
      }

      candidate.behaviour = request -> Reply.of(503);
      List<TestMessage> stuck = test.route.publish(100);
      test.await(
          "all are routed",
          () -> test.turnout.metric("turnout_routed_total", "side=\"candidate\"") >= 700);
      test.await(
          "requests fail", () -> test.turnout.metric("turnout_delivery_up", "candidate") == 0);
      InProcess.turnout(test.turnout.folder(), "rollback", "orders").assertExit(0);
      test.route.awaitIn(stuck, test.route.legacy);
      test.turnout.awaitSplit(0, 100);
      test.await(
          "the reclaim ends", () -> test.turnout.log().contains("from the candidate to legacy"));

      candidate.behaviour = working;
      InProcess.turnout(test.turnout.folder(), "resume", "orders").assertExit(0);
      test.turnout.awaitSplit(100, 100);
      test.route.publish(10);
      test.await("delivery resumes", () -> candidate.done.size() > 599);
      assertThat(test.turnout.router().stop()).isZero();

      List<Integer> last = test.route.publish(10).stream().map(TestMessage::number).toList();
      try (Server deliver = test.turnout.spawn("deliver")) {
        deliver.awaitThat("the source's jobs are done", () -> candidate.done.containsAll(last));
        assertThat(deliver.stop()).isZero();
      }
      assertThat(stuck).noneMatch(job -> candidate.done.contains(job.number()));
    }
  }
}
