package dev.turnout.app.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.EvidenceTail;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdFixture;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportedReasonTest {
  @Test
  void anOutcomeGivesTheReasonTimeAndAttemptsThatTheBrokerLacks() throws IOException {
    try (LetterScene scene = new LetterScene(ListFixture.plain(RedisServer.shared()))) {
      scene.fail(0, 2);
      scene.report(Side.CANDIDATE, "m-1", "GatewayTimeout");

      assertThat(scene.dlq("list", "--error", "timeout", "--until", "2021-01-01").out())
          .contains("MESSAGE")
          .containsPattern(LetterScene.FAILED_AT + " +order.paid +m-1 +1001 +3 +GatewayTimeout")
          .doesNotContain("m-0");
    }
  }

  @Test
  void theSearchForAReasonIsBoundedToTheNewestEvidence() throws IOException {
    try (LetterScene scene = new LetterScene(ListFixture.plain(RedisServer.shared()))) {
      EvidenceTable evidence = scene.store.evidence();
      scene.report(Side.CANDIDATE, "m-0", "Old");
      long old = evidence.after("orders", 0).lastId();
      scene.report(Side.CANDIDATE, "m-1", "New");

      EvidenceTail newest = EvidenceTail.of(evidence, "orders", 0, 1, Long.MAX_VALUE);

      assertThat(newest.cut()).isTrue();
      assertThat(newest.pages().get(0).ids()).containsExactly(evidence.after("orders", 0).lastId());
      assertThat(EvidenceTail.of(evidence, "orders", old, 1, 1).cut()).isFalse();
      assertThat(EvidenceTail.of(evidence, "orders", 0, 2, 0))
          .isEqualTo(new EvidenceTail(List.of(), true));
    }
  }

  @Test
  void anOutcomeMayNameTheIdThatTheQueueGave() throws IOException {
    try (LetterScene scene = new LetterScene(new BeanstalkdFixture(Beanstalkd.shared()))) {
      scene.fail(0, 1);
      String id = scene.dlq("list", "--yes", "--json").json().at("/letters/0/id").asText();
      scene.report(Side.CANDIDATE, id, "GatewayTimeout");
      scene.awaitDepth(1);

      assertThat(scene.dlq("list", "--yes", "--error", "timeout").out()).contains("m-0");
    }
  }

  @Test
  void anOutcomeSaysWhyAConsumerRejectedAMessage() throws IOException {
    RabbitFixture rabbit = new RabbitFixture(RabbitServer.shared(), "classic");
    try (LetterScene scene = new LetterScene(rabbit)) {
      String queue = scene.route.candidate;
      rabbit.delete(queue);
      rabbit.create(
          queue,
          Map.of(
              "x-dead-letter-exchange", "", "x-dead-letter-routing-key", scene.route.candidateDlq));
      rabbit.publish(queue, List.of(TestMessage.numbered(0)));
      Waits.forThat("a consumer rejects it")
          .until(
              () ->
                  rabbit.call(
                      channel -> {
                        GetResponse got = channel.basicGet(queue, false);
                        if (got != null) {
                          channel.basicReject(got.getEnvelope().getDeliveryTag(), false);
                        }
                        return got != null;
                      }));
      scene.awaitDepth(1);
      scene.report(Side.CANDIDATE, "m-0", "GatewayTimeout");

      assertThat(scene.dlq("list", "--error", "timeout").out())
          .contains("GatewayTimeout (rejected by a consumer of " + queue + ")");
    }
  }
}
