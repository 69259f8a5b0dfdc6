package dev.turnout.brokers.kafka;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.client.TransactionIds;
import dev.turnout.messages.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The settings of one Kafka route.
 *
 * @param client the user's client properties, with the URL's login
 */
public record KafkaSettings(
    List<String> servers,
    Topology topology,
    DeliveryMode delivery,
    Duration commitInterval,
    String transactionPrefix,
    Map<String, String> client)
    implements BrokerSettings {

  @Override
  public Broker open() {
    return new KafkaBroker(this);
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(
        /* keepsKeyOrder= */ true, /* countsEveryConsumer= */ true, Duration.ZERO);
  }

  @Override
  public String namespace() {
    return "kafka://" + String.join(",", new TreeSet<>(servers));
  }

  @Override
  public Message asDelivered(Message plain) {
    return KafkaMessage.delivered(plain, topology.source().name());
  }

  public TransactionIds transactionIds(String group) {
    return new TransactionIds(transactionPrefix, group);
  }

  /** The queues that are read in transactions: by routing, and by a reclaim. */
  public List<QueueRef> transactionalReaders() {
    return Stream.of(transactional() ? topology.source() : null, topology.candidate())
        .filter(queue -> queue != null && queue.group() != null)
        .toList();
  }

  public boolean transactional() {
    return delivery == DeliveryMode.EXACTLY_ONCE;
  }

  /** Whether the group follows KIP-848, where the broker decides timeouts and assignments. */
  public boolean consumerProtocol() {
    return ClientProperties.isConsumerProtocol(client);
  }

  public boolean onEventHubs() {
    return servers.stream().anyMatch(ClientProperties::isEventHubs);
  }

  @Override
  public String toString() {
    return namespace();
  }
}
