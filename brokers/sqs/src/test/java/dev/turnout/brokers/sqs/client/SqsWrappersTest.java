package dev.turnout.brokers.sqs.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class SqsWrappersTest {
  public static final String SNS =
      """
      {
        "Type" : "Notification",
        "MessageId" : "22b80b92",
        "TopicArn" : "arn:aws:sns:eu-west-1:000000000000:orders",
        "Message" : "{\\"order_id\\":1001,\\"name\\":\\"Zo\\u00eb\\"}",
        "MessageAttributes" : {"tenant" : {"Type":"String","Value":"acme"}}
      }""";
  public static final String POINTER =
      "[\"software.amazon.payloadoffloading.PayloadS3Pointer\",{\"s3BucketName\":\"b\",\"s3Key\":\"k\"}]";

  @Test
  void readsThePayloadAndAttributesInsideAnSnsEnvelope() {
    Message content = message(SNS, Map.of()).content();
    assertThat(content.body()).asString(UTF_8).isEqualTo("{\"order_id\":1001,\"name\":\"Zoë\"}");
    assertThat(content.header("tenant")).isEqualTo("acme");
    assertThat(content.properties())
        .containsEntry("sns_message_id", "22b80b92")
        .doesNotContainKeys("message_id", "sns_subject");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"order_id\":1}",
        "{\"pointer\":\"mouse\",\"order_id\":1}",
        "{\"Type\":\"Notification\",\"Message\":\"hello\"}",
        "{\"Type\":\"SubscriptionConfirmation\",\"TopicArn\":\"arn\",\"Message\":\"confirm\"}",
        "{\"Type\":\"Notification\",\"TopicArn\":\"arn\",\"Message\":{\"order_id\":1}}",
        "{\"Type\":\"Notification\",\"TopicArn\":\"cut short",
        "{\"note\":\"software.amazon.payloadoffloading.PayloadS3Pointer\"}"
      })
  void leavesLookalikesAsTheyAre(String body) {
    Message message = message(body, Map.of());
    assertThat(message.content()).isSameAs(message);
    assertThat(message.copyable()).isTrue();
  }

  @Test
  void readsTheHeadersThatSymfonyPacksIntoOneAttribute() {
    Message message =
        message(
            "{}",
            Map.of(
                "type", "App\\Paid", "X-Symfony-Messenger", "{\"X-Message-Stamp-A\\\\B\":\"[]\"}"));
    assertThat(message.content().headers())
        .containsEntry("type", "App\\Paid")
        .containsEntry("X-Message-Stamp-A\\B", "[]");
  }

  @Test
  void s3PointersCannotBeCopied() {
    String inSns =
        Json.MAPPER
            .createObjectNode()
            .put("Type", "Notification")
            .put("TopicArn", "arn")
            .put("Message", POINTER)
            .toString();
    assertThat(
            List.of(
                message(POINTER, Map.of()),
                message(inSns, Map.of()),
                message("[\"com.amazon.sqs.javamessaging.MessageS3Pointer\",{}]", Map.of()),
                message("{\"pointer\":\"jobs\\/7.json\",\"job\":\"Paid\"}", Map.of()),
                message("{\"@pointer\":\"payloads:7\"}", Map.of()),
                message("7", Map.of("S3MessageBodyKey", "(bucket)7")),
                message("{}", Map.of("ExtendedPayloadSize", "2000000")),
                message("{}", Map.of("SQSLargePayloadSize", "2000000"))))
        .noneMatch(Message::copyable);
  }

  private static Message message(String body, Map<String, String> headers) {
    return SqsMessage.of(new PlainMessage(body.getBytes(UTF_8), headers, Map.of()));
  }
}
