package dev.turnout.brokers.sqs;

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
final class Wire {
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

  private Wire() {}

  static ReceiveMessageRequest.Builder receiving(String url, int most, Duration visibility) {
    return ReceiveMessageRequest.builder()
        .queueUrl(url)
        .maxNumberOfMessages(most)
        .visibilityTimeout((int) visibility.toSeconds())
        .messageAttributeNames("All")
        .messageSystemAttributeNamesWithStrings("All");
  }

  static List<Delivery> deliveries(ReceiveMessageResponse reply) {
    return reply.messages().stream()
        .map(one -> new Delivery(received(one), one.receiptHandle()))
        .toList();
  }

  static SqsMessage received(Message message) {
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    message.messageAttributes().forEach((name, value) -> attributes.put(name, attribute(value)));
    Map<String, String> properties = new HashMap<>();
    properties.put(SqsMessage.ID, message.messageId());
    message
        .attributesAsStrings()
        .forEach(
            (name, value) -> {
              String property = SYSTEM_ATTRIBUTES.get(name);
              if (property != null) {
                properties.put(property, value);
              }
            });
    return new SqsMessage(
        message.body().getBytes(UTF_8), attributes, properties, message.messageId());
  }

  /** SQS carries only text, so other bytes would arrive changed. */
  static boolean isText(byte[] body) {
    return Arrays.equals(new String(body, UTF_8).getBytes(UTF_8), body);
  }

  static SendMessageBatchRequestEntry entry(int id, SqsMessage message, boolean fifo) {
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

  private static Attribute attribute(MessageAttributeValue value) {
    SdkBytes bytes = value.binaryValue();
    return new Attribute(
        value.dataType(), value.stringValue(), bytes == null ? null : bytes.asByteArrayUnsafe());
  }

  private static MessageAttributeValue value(Attribute attribute) {
    byte[] bytes = attribute.bytes();
    return MessageAttributeValue.builder()
        .dataType(attribute.type())
        .stringValue(attribute.text())
        .binaryValue(bytes == null ? null : SdkBytes.fromByteArrayUnsafe(bytes))
        .build();
  }
}
