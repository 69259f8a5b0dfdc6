package dev.turnout.brokers.sqs;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.sqs.client.SqsMessage;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.messages.Message;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one SQS route.
 *
 * @param endpoint null for the region's own
 * @param visibility how long a received message stays hidden after its last heartbeat
 * @param drainedAfter how long a queue's counters must be zero before they are believed
 */
public record SqsSettings(
    String region,
    @Nullable URI endpoint,
    Duration visibility,
    Duration drainedAfter,
    Topology topology)
    implements BrokerSettings {

  @Override
  public Broker open() {
    return new SqsBroker(this);
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(
        SqsQueueNames.isFifo(topology.source()), /* countsEveryConsumer= */ false, drainedAfter);
  }

  @Override
  public String namespace() {
    return "sqs://" + region + (endpoint == null ? "" : "?endpoint=" + endpoint);
  }

  public String missing(QueueRef queue) {
    return "The queue %s does not exist in %s.".formatted(queue.name(), region);
  }

  @Override
  public Message asDelivered(Message plain) {
    return SqsMessage.of(plain);
  }
}
