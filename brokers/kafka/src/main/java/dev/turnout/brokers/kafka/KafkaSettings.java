package dev.turnout.brokers.kafka;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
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
record KafkaSettings(
    List<String> servers,
    Topology topology,
    Delivery delivery,
    Duration commitInterval,
    String transactionPrefix,
    Map<String, String> client)
    implements BrokerSettings {

  @Override
  public Broker open() {
    return KafkaBroker.open(this);
  }

  @Override
  public String namespace() {
    return "kafka://" + String.join(",", new TreeSet<>(servers));
  }

  @Override
  public boolean ordered() {
    return true;
  }

  @Override
  public boolean countsEveryConsumer() {
    return true;
  }

  @Override
  public Message asDelivered(Message plain) {
    return KafkaMessage.delivered(plain, topology.source().name());
  }

  KafkaSettings exactlyOnce() {
    return new KafkaSettings(
        servers, topology, Delivery.EXACTLY_ONCE, commitInterval, transactionPrefix, client);
  }

  boolean connectsLike(KafkaSettings other) {
    return servers.equals(other.servers) && client.equals(other.client);
  }

  TransactionIds transactionIds(String group) {
    return new TransactionIds(transactionPrefix, group);
  }

  /** The queues that are read in transactions: by routing, and by a reclaim. */
  List<QueueRef> transactionalReaders() {
    return Stream.of(transactional() ? topology.source() : null, topology.candidate())
        .filter(queue -> queue != null && queue.group() != null)
        .toList();
  }

  boolean transactional() {
    return delivery == Delivery.EXACTLY_ONCE;
  }

  /** Whether the group follows KIP-848, where the broker decides timeouts and assignments. */
  boolean consumerProtocol() {
    return ClientProperties.isConsumerProtocol(client);
  }

  @Override
  public String toString() {
    return namespace();
  }
}
