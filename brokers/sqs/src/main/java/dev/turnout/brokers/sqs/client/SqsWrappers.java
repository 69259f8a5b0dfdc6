package dev.turnout.brokers.sqs.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the SNS, Symfony and S3 pointer wrappers of a message. Forwarding leaves them intact. */
final class SqsWrappers {

  /** Symfony keeps here, as JSON, the headers whose names SQS does not allow. */
  private static final String SYMFONY_HEADERS = "X-Symfony-Messenger";

  /** How the pointers of AWS's extended clients begin, and those of Laravel's two kinds. */
  private static final Pattern POINTER_BODY =
      Pattern.compile(
          "\\s*(\\[\\s*\"[\\w.]+\\.(Payload|Message)S3Pointer\""
              + "|\\{\"pointer\":\"[^\"]*\\.json\""
              + "|\\{\"@pointer\":)");

  private static final int POINTER_PREFIX_BYTES = 512;

  private SqsWrappers() {}

  static Message unwrap(Message message) {
    return withSymfonyHeaders(withoutSns(message));
  }

  /** Checks the body too, since a forwarder may have dropped the attribute that marks a pointer. */
  static boolean isS3Pointer(Message content) {
    byte[] body = content.body();
    String start = new String(body, 0, Math.min(body.length, POINTER_PREFIX_BYTES), ISO_8859_1);
    return content.header("ExtendedPayloadSize") != null
        || content.header("SQSLargePayloadSize") != null
        || content.header("S3MessageBodyKey") != null
        || POINTER_BODY.matcher(start).lookingAt();
  }

  private static Message withoutSns(Message message) {
    // A cheap test first, so that other messages are not parsed.
    if (!new String(message.body(), ISO_8859_1).contains("\"TopicArn\"")) {
      return message;
    }
    JsonNode envelope = parse(message.body());
    if (!envelope.path("Type").asText().equals("Notification")
        || !envelope.path("TopicArn").isTextual()
        || !envelope.path("Message").isTextual()) {
      return message;
    }
    Map<String, String> headers = new LinkedHashMap<>(message.headers());
    envelope
        .path("MessageAttributes")
        .forEachEntry((name, value) -> headers.put(name, value.path("Value").asText()));
    Map<String, String> properties = new LinkedHashMap<>(message.properties());
    Map.of("MessageId", "sns_message_id", "TopicArn", "sns_topic_arn", "Subject", "sns_subject")
        .forEach(
            (field, name) ->
                properties.compute(name, (n, old) -> envelope.path(field).textValue()));
    return new PlainMessage(envelope.path("Message").asText().getBytes(UTF_8), headers, properties);
  }

  private static Message withSymfonyHeaders(Message message) {
    String packed = message.header(SYMFONY_HEADERS);
    if (packed == null) {
      return message;
    }
    Map<String, String> headers = new LinkedHashMap<>(message.headers());
    parse(packed.getBytes(UTF_8)).forEachEntry((name, value) -> headers.put(name, value.asText()));
    return new PlainMessage(message.body(), headers, message.properties());
  }

  private static JsonNode parse(byte[] text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (IOException notAnEnvelope) {
      return MissingNode.getInstance();
    }
  }
}
