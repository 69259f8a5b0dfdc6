package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.delivery.TestEndpoint.Reply;
import dev.turnout.testkit.kafka.KafkaFixture;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class TombstoneDeliveryTest {
  private final KafkaFixture kafka = KafkaFixture.shared();

  @Test
  void aTombstoneIsPostedWithItsKeyInTheSignedBodyAndIsCompared() throws IOException {
    try (DeliveredRoute test = new DeliveredRoute(kafka)) {
      test.candidate.start();
      test.shadow.start().behaviour = request -> Reply.of(422);
      String secret = Base64.getEncoder().encodeToString(DeliveryTest.KEY.getBytes(UTF_8));
      test.configure(100, 100, "timeout: 30s, secret: " + secret).start().awaitSplit(100, 100);
      byte[] key = "7&é".getBytes(UTF_8);
      var named = new ProducerRecord<byte[], byte[]>(test.route.source, key, null);
      named.headers().add("message_id", "gone-7".getBytes(UTF_8));
      kafka.send(Map.of(), List.of(named, new ProducerRecord<>(test.route.source, key, null)));
      test.await(
          "both sides have ended both",
          () ->
              test.attempts("candidate", "success") + test.attempts("candidate", "failed") == 2
                  && test.attempts("shadow", "failed") == 2);

      for (TestEndpoint side : List.of(test.candidate, test.shadow)) {
        assertThat(side.requests)
            .hasSize(2)
            .allSatisfy(
                request -> {
                  assertThat(request.body())
                      .isEqualTo("deleted_key=7%26%C3%A9&deleted_key_base64=NybDqQ%3D%3D");
                  assertThat(request.header("Content-Type"))
                      .isEqualTo("application/x-www-form-urlencoded");
                  assertThat(request.header("ce-type")).isEqualTo("turnout.tombstone");
                  assertThat(request.header("ce-partitionkey")).isEqualTo("7&%C3%A9");
                  assertThat(request.header("Turnout-Tombstone")).isEqualTo("true");
                })
            .extracting(request -> request.header("Idempotency-Key"))
            .doesNotContainNull()
            .doesNotHaveDuplicates();
      }
      assertThat(test.candidate.requests)
          .allSatisfy(
              request ->
                  assertThat(request.header("webhook-signature"))
                      .isEqualTo(DeliveryTest.signature(request)));
      assertThat(test.deadLetters()).isEmpty();
      test.await(
          "the one with an id is paired",
          () -> test.report().at("/pairs/failed_only_on_shadow/count").asInt() == 1);
      test.await(
          "both are counted under their type",
          () -> test.report().at("/job_types/turnout.tombstone/candidate/success").asInt() == 2);
    }
  }
}
