package dev.turnout.brokers.sqs.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Json;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue's attributes. Null stands for one that the server does not give. */
public record SqsQueueAttributes(Map<String, String> attributes) {
  public static final String READY = "ApproximateNumberOfMessages";
  public static final String IN_FLIGHT = "ApproximateNumberOfMessagesNotVisible";

  /** Where a queue moves a message that was received too often. */
  public record Redrive(String deadLetterTargetArn, int maxReceiveCount) {}

  public @Nullable String arn() {
    return attributes.get("QueueArn");
  }

  public @Nullable Long number(String name) {
    String text = attributes.get(name);
    return text == null ? null : Long.valueOf(text);
  }

  public @Nullable Redrive redrive() {
    String policy = attributes.get("RedrivePolicy");
    if (policy == null || policy.isBlank()) {
      return null;
    }
    try {
      JsonNode fields = Json.MAPPER.readTree(policy);
      return new Redrive(
          fields.path("deadLetterTargetArn").asText(), fields.path("maxReceiveCount").asInt(10));
    } catch (IOException e) {
      throw new BrokerException("SQS gave a redrive policy that is not JSON.", e);
    }
  }
}
