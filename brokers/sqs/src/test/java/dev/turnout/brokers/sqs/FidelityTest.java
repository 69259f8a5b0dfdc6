package dev.turnout.brokers.sqs;

import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static dev.turnout.brokers.sqs.SqsTestRoute.entry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.sqs.client.SqsWrappersTest;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.PlainMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeNameForSends;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeValue;

class FidelityTest {
  private static final String BODY = "{\"note\": \"Zoë 🚂 \\u00eb <&>\"}\r\n\t ";
  private static final String TRACE = "Root=1-67891233-abcdef012345678912345678;Sampled=1";

  @ParameterizedTest(name = "fifo: {0}")
  @ValueSource(booleans = {false, true})
  void forwardsMirrorsAndRestoresEverythingThatASenderCanSet(boolean fifo) {
    try (SqsTestRoute scene = fifo ? SqsTestRoute.fifo() : SqsTestRoute.standard()) {
      SQS.send(
          scene.source,
          List.of(
              entry(BODY)
                  .messageAttributes(tenAttributes())
                  .messageGroupId("tenant-7")
                  .messageDeduplicationId(fifo ? "own" : null)
                  .messageSystemAttributes(
                      Map.of(
                          MessageSystemAttributeNameForSends.AWS_TRACE_HEADER,
                          MessageSystemAttributeValue.builder()
                              .dataType("String")
                              .stringValue(TRACE)
                              .build()))));
      Batch batch = scene.fetch();
      Message message = batch.messages().get(0);
      scene.send(batch);
      scene.sink(scene.shadow, List.of(message));
      scene.sink(scene.dlq, List.of(scene.broker.restore(message.body(), message.metadata())));

      for (String queue : List.of(scene.legacy, scene.shadow, scene.dlq)) {
        assertThat(SQS.takeMessages(queue))
            .singleElement()
            .satisfies(
                arrived -> {
                  assertThat(arrived.body()).isEqualTo(BODY);
                  assertThat(arrived.messageAttributes()).isEqualTo(tenAttributes());
                  assertThat(arrived.attributesAsStrings())
                      .containsEntry("AWSTraceHeader", TRACE)
                      .containsEntry("MessageGroupId", "tenant-7")
                      .containsEntry("ApproximateReceiveCount", "1");
                });
      }
      assertThat(message.property("group_id")).isEqualTo("tenant-7");
      assertThat(message.headers()).containsEntry("price", "19.95").containsEntry("raw", "AP8B");
    }
  }

  @Test
  void addsNothingAndReportsTheIdThatTheConsumerWillSee() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish("bare");
      Batch batch = scene.fetch();
      List<SendResult> results = scene.send(batch);

      var arrived = SQS.takeMessages(scene.legacy).get(0);
      assertThat(arrived.messageAttributes()).isEmpty();
      assertThat(arrived.attributesAsStrings())
          .doesNotContainKeys("AWSTraceHeader", "MessageGroupId");
      assertThat(results).containsExactly(new SendResult.Confirmed(arrived.messageId()));
      assertThat(batch.messages().get(0).property("message_id")).isNull();
    }
  }

  @Test
  void onlyACopyLosesItsReplyAddresses() {
    MessageAttributeValue value =
        MessageAttributeValue.builder().dataType("String").stringValue("answers").build();
    Map<String, MessageAttributeValue> attributes = new HashMap<>();
    List.of("reply_to", "ResponseQueueUrl", "JMS_SQSReplyToQueueURL", "tenant")
        .forEach(name -> attributes.put(name, value));
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      SQS.send(scene.source, List.of(entry(BODY).messageAttributes(attributes)));
      Batch batch = scene.fetch();
      scene.sink(scene.shadow, batch.messages());
      scene.send(batch);

      assertThat(SQS.takeMessages(scene.shadow).get(0).messageAttributes())
          .containsOnlyKeys("tenant", "x-turnout-shadow");
      assertThat(SQS.takeMessages(scene.legacy).get(0).messageAttributes()).isEqualTo(attributes);
    }
  }

  @Test
  void forwardsEnvelopesAndPointersUntouched() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish(SqsWrappersTest.SNS, SqsWrappersTest.POINTER);
      scene.route(2);
      assertThat(SQS.take(scene.legacy))
          .containsExactlyInAnyOrder(SqsWrappersTest.SNS, SqsWrappersTest.POINTER);
    }
  }

  @Test
  void refusesBytesThatAreNotTextRatherThanChangeThem() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      Message binary = new PlainMessage(new byte[] {'a', (byte) 0xff}, Map.of(), Map.of());
      assertThat(
              SqsTestRoute.kinds(scene.sink(scene.legacy, List.of(binary, PlainMessage.of("ok")))))
          .containsExactly("Unfit", "Confirmed");
    }
  }

  private static Map<String, MessageAttributeValue> tenAttributes() {
    Map<String, MessageAttributeValue> attributes = new HashMap<>();
    Map.of("price", "Number", "count", "Number.int", "typed", "String.json")
        .forEach(
            (name, type) ->
                attributes.put(
                    name,
                    MessageAttributeValue.builder().dataType(type).stringValue("19.95").build()));
    SdkBytes bytes = SdkBytes.fromByteArray(new byte[] {0, -1, 1});
    Map.of("raw", "Binary", "image", "Binary.gif")
        .forEach(
            (name, type) ->
                attributes.put(
                    name,
                    MessageAttributeValue.builder().dataType(type).binaryValue(bytes).build()));
    while (attributes.size() < 10) {
      attributes.put(
          "text." + attributes.size(),
          MessageAttributeValue.builder().dataType("String").stringValue(" é ").build());
    }
    return attributes;
  }

  @Test
  void aRevisionChangesOnlyWhatItNames() {
    try (SqsTestRoute own = SqsTestRoute.standard()) {
      Map<String, String> headers = Map.of("retries", "2", "stamps", "two", "tenant", "7");
      own.sink(own.source, List.of(new PlainMessage("old".getBytes(UTF_8), headers, Map.of())));
      Batch batch = own.fetch();
      MessageEdit revision =
          new MessageEdit("new".getBytes(UTF_8), Set.of("retries"), Map.of("stamps", "none"));
      batch
          .send(List.of(new Send(batch.messages().get(0), own.topology.legacy(), revision)))
          .join();

      var arrived =
          SqsTestRoute.SQS
              .client()
              .receiveMessage(
                  r -> r.queueUrl(SqsTestRoute.SQS.url(own.legacy)).messageAttributeNames("All"))
              .messages()
              .get(0);
      assertThat(arrived.body()).isEqualTo("new");
      assertThat(arrived.messageAttributes()).containsOnlyKeys("stamps", "tenant");
      assertThat(arrived.messageAttributes().get("stamps").stringValue()).isEqualTo("none");
    }
  }
}
