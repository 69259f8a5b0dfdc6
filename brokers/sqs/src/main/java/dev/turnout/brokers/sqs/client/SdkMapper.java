package dev.turnout.brokers.sqs.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeNameForSends;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeValue;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageResponse;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** Converts between the AWS SDK's messages and ours. */
public final class SdkMapper {
  /** The system attributes that are asked for, and the properties that they become. */
  static final Map<String, String> SYSTEM_ATTRIBUTES =
      Map.of(
          "MessageGroupId",
          SqsMessage.GROUP,
          "AWSTraceHeader",
          SqsMessage.TRACE,
          "MessageDeduplicationId",
          "deduplication_id",
          "SentTimestamp",
          SqsMessage.SENT,
          "ApproximateReceiveCount",
          SqsMessage.RECEIVES,
          "DeadLetterQueueSourceArn",
          SqsMessage.REDRIVEN_FROM);

  private SdkMapper() {}

  public static ReceiveMessageRequest.Builder receiving(String url, int most, Duration visibility) {
    return ReceiveMessageRequest.builder()
        .queueUrl(url)
        .maxNumberOfMessages(most)
        .visibilityTimeout((int) visibility.toSeconds())
        .messageAttributeNames("All")
        .messageSystemAttributeNamesWithStrings("All");
  }

  public static List<ReceivedMessage> deliveries(ReceiveMessageResponse reply) {
    return reply.messages().stream()
        .map(one -> new ReceivedMessage(received(one), one.receiptHandle()))
        .toList();
  }

  public static SqsMessage received(Message message) {
    Map<String, SqsAttribute> attributes = new LinkedHashMap<>();
    message.messageAttributes().forEach((name, value) -> attributes.put(name, attribute(value)));
    Map<String, String> properties = new HashMap<>();
    properties.put(SqsMessage.ID, message.messageId());
    Map<String, String> system = message.attributesAsStrings();
    SYSTEM_ATTRIBUTES.forEach(
        (name, property) -> properties.compute(property, (same, none) -> system.get(name)));
    return new SqsMessage(
        message.body().getBytes(UTF_8), attributes, properties, message.messageId());
  }

  /** SQS carries only text, so other bytes would arrive changed. */
  public static boolean isText(byte[] body) {
    return Arrays.equals(new String(body, UTF_8).getBytes(UTF_8), body);
  }

  public static SendMessageBatchRequestEntry entry(int id, SqsMessage message, boolean fifo) {
    SendMessageBatchRequestEntry.Builder entry =
        SendMessageBatchRequestEntry.builder()
            .id(Integer.toString(id))
            .messageBody(new String(message.body(), UTF_8));
    if (fifo) {
      entry.messageGroupId(message.fifoGroup()).messageDeduplicationId(message.identity());
    } else {
      entry.messageGroupId(message.property(SqsMessage.GROUP));
    }
    if (!message.attributes().isEmpty()) {
      Map<String, MessageAttributeValue> values = new LinkedHashMap<>();
      message.attributes().forEach((name, attribute) -> values.put(name, value(attribute)));
      entry.messageAttributes(values);
    }
    String trace = message.property(SqsMessage.TRACE);
    if (trace != null) {
      entry.messageSystemAttributes(
          Map.of(
              MessageSystemAttributeNameForSends.AWS_TRACE_HEADER,
              MessageSystemAttributeValue.builder().dataType("String").stringValue(trace).build()));
    }
    return entry.build();
  }

  private static SqsAttribute attribute(MessageAttributeValue value) {
    SdkBytes bytes = value.binaryValue();
    return new SqsAttribute(
        value.dataType(), value.stringValue(), bytes == null ? null : bytes.asByteArrayUnsafe());
  }

  private static MessageAttributeValue value(SqsAttribute attribute) {
    byte[] bytes = attribute.bytes();
    return MessageAttributeValue.builder()
        .dataType(attribute.type())
        .stringValue(attribute.text())
        .binaryValue(bytes == null ? null : SdkBytes.fromByteArrayUnsafe(bytes))
        .build();
  }
}
