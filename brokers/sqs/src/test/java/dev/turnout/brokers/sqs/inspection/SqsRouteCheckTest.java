package dev.turnout.brokers.sqs.inspection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.sqs.client.SqsQueueAttributes;
import dev.turnout.common.Json;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On attributes as SQS gives them, several of which ElasticMQ does not keep. */
class SqsRouteCheckTest {
  private final Map<String, Map<String, String>> queues = new HashMap<>();

  @ParameterizedTest
  @CsvSource({
    "legacy, MaximumMessageSize, 1024, lower MaximumMessageSize",
    "legacy, MessageRetentionPeriod, 60, shorter MessageRetentionPeriod",
    "legacy, VisibilityTimeout, 29, a long job can run twice",
    "legacy, KmsMasterKeyId, '', not encrypted with a KMS key",
    "legacy, FifoThroughputLimit, perQueue, high-throughput mode",
    "source, RedrivePolicy, '{\"deadLetterTargetArn\":\"arn:x\",\"maxReceiveCount\":\"6\"}', fewer attempts",
    "legacy, DelaySeconds, 5, delays each message by 5 s",
    "legacy, RedrivePolicy, '', no redrive policy into dlq",
    "dlq, MessageRetentionPeriod, 345600, dead letters can expire unseen",
    "source, RedrivePolicy, '{\"deadLetterTargetArn\":\"arn:x\",\"maxReceiveCount\":\"1\"}', maxReceiveCount of 1"
  })
  void warnsOf(String queue, String attribute, String value, String text) {
    assertThat(findings("source", "legacy")).isEmpty();
    queue(queue).put(attribute, value);
    assertThat(findings("source", "legacy"))
        .singleElement()
        .returns(Finding.Kind.WARNING, Finding::kind)
        .asString()
        .contains(text);
  }

  @Test
  void refusesAShadowWhoseCopiesWouldReachALiveDeadLetterQueue() {
    queue("shadow").put("RedrivePolicy", queue("legacy").get("RedrivePolicy"));
    assertThat(findings("source", "legacy"))
        .singleElement()
        .matches(Finding::isError)
        .asString()
        .contains("run for real");
  }

  @ParameterizedTest
  @CsvSource({
    "source.fifo, legacy, order would be lost",
    "source, legacy.fifo, need not have a group"
  })
  void refusesToMixFifoAndStandard(String source, String legacy, String text) {
    assertThat(findings(source, legacy))
        .filteredOn(Finding::isError)
        .singleElement()
        .asString()
        .contains(text);
  }

  private List<Finding> findings(String source, String legacy) {
    Topology topology =
        new Topology(
            "orders",
            Format.JSON,
            QueueRef.named(source),
            QueueRef.named(legacy),
            null,
            QueueRef.named("shadow"),
            Map.of(Side.LEGACY, QueueRef.named("dlq")),
            false);
    Map<QueueRef, SqsQueueAttributes> found = new HashMap<>();
    topology.all().forEach(ref -> found.put(ref, new SqsQueueAttributes(queue(ref.name()))));
    return new SqsRouteCheck(topology, found).findings();
  }

  private Map<String, String> queue(String name) {
    return queues.computeIfAbsent(
        name,
        unused ->
            new HashMap<>(
                Map.of(
                    "QueueArn",
                    "arn:" + name,
                    "VisibilityTimeout",
                    "30",
                    "KmsMasterKeyId",
                    "alias/orders",
                    "FifoThroughputLimit",
                    "perMessageGroupId",
                    "MaximumMessageSize",
                    "1048576",
                    "MessageRetentionPeriod",
                    name.equals("dlq") ? "1209600" : "345600",
                    "RedrivePolicy",
                    name.equals("legacy")
                        ? Json.write(new SqsQueueAttributes.Redrive("arn:dlq", 5))
                        : "")));
  }
}
