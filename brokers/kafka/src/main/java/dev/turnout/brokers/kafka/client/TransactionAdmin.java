package dev.turnout.brokers.kafka.client;

import dev.turnout.brokers.kafka.internal.ClientInternals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FinalizedVersionRange;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/**
 * Makes the admin calls about transactions. None of them makes the coordinator forget a commit,
 * because {@code HangingTransactions} asks it whether to commit or abort a hanging one.
 */
public record TransactionAdmin(ClusterAdmin cluster) {
  public static final String OFFSETS_TOPIC = "__consumer_offsets";

  /** A transaction that a partition reports as open. */
  public record OpenTransaction(
      TopicPartition partition, long offset, long producerId, int epoch, int coordinatorEpoch) {}

  public Optional<TransactionDescription> describe(String id) {
    return cluster
        .callUnless(
            TransactionalIdNotFoundException.class,
            "use transactions",
            admin -> admin.describeTransactions(List.of(id)).all())
        .map(found -> found.get(id));
  }

  /** Negative where the cluster is too old to say, and so cannot describe producers either. */
  public long producerId(String id) {
    return cluster
        .callUnless(
            UnsupportedVersionException.class,
            "use transactions",
            admin -> admin.describeTransactions(List.of(id)).description(id))
        .map(TransactionDescription::producerId)
        .orElse(-1L);
  }

  public List<String> inState(TransactionState... states) {
    return list(new ListTransactionsOptions().filterStates(List.of(states)));
  }

  public Optional<String> idOf(long producerId) {
    return list(new ListTransactionsOptions().filterProducerIds(List.of(producerId))).stream()
        .findFirst();
  }

  private List<String> list(ListTransactionsOptions which) {
    Function<Admin, KafkaFuture<Collection<TransactionListing>>> request =
        admin -> admin.listTransactions(which).all();
    // This throws when a broker has just joined or left. The second try uses a new client.
    return cluster
        .callUnless(IllegalArgumentException.class, "list transactions", request)
        .orElseGet(() -> cluster.call("list transactions", request))
        .stream()
        .map(TransactionListing::transactionalId)
        .toList();
  }

  public List<OpenTransaction> openOn(Collection<TopicPartition> partitions, Duration within) {
    List<OpenTransaction> open = new ArrayList<>();
    cluster
        .call(
            "describe the producers of " + partitions,
            within,
            admin -> admin.describeProducers(partitions).all())
        .forEach(
            (partition, state) -> {
              for (ProducerState producer : state.activeProducers()) {
                producer
                    .currentTransactionStartOffset()
                    .ifPresent(
                        offset ->
                            open.add(
                                new OpenTransaction(
                                    partition,
                                    offset,
                                    producer.producerId(),
                                    producer.producerEpoch(),
                                    producer.coordinatorEpoch().orElse(0))));
              }
            });
    return open;
  }

  /** Whether an open transaction holds any of these offsets of the group. */
  public boolean holdOffsets(String group, Collection<TopicPartition> partitions, Duration within) {
    Map<String, ListConsumerGroupOffsetsSpec> wanted =
        Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions));
    ListConsumerGroupOffsetsOptions stable =
        new ListConsumerGroupOffsetsOptions().requireStable(true);
    // The client leaves such partitions out of its answer.
    return !cluster
        .call(
            "read the offsets of group " + group,
            within,
            admin -> admin.listConsumerGroupOffsets(wanted, stable).partitionsToOffsetAndMetadata())
        .keySet()
        .containsAll(partitions);
  }

  /** Aborts the transaction of a producer that cannot commit it, and lets it start no other. */
  public void fence(String id) {
    cluster.run("abort a transaction", admin -> admin.fenceProducers(List.of(id)).all());
  }

  /**
   * Aborts the transaction of a producer that is closed or has left its group. If the transaction
   * holds offsets, its commit may still be in flight, and fencing after that would look like an
   * abort.
   */
  public void abortUnlessCommitted(String id) {
    TransactionDescription found = describe(id).orElse(null);
    if (found == null || found.state() != TransactionState.ONGOING) {
      return;
    }
    if (found.topicPartitions().stream().anyMatch(each -> each.topic().equals(OFFSETS_TOPIC))) {
      boolean epochPerTransaction = haveOwnEpochs();
      cluster.run(
          "abort a transaction",
          admin -> ClientInternals.abort(admin, id, found, epochPerTransaction));
    } else {
      fence(id);
    }
  }

  private boolean haveOwnEpochs() {
    FinalizedVersionRange version =
        cluster
            .call(
                "read the cluster's features", admin -> admin.describeFeatures().featureMetadata())
            .finalizedFeatures()
            .get("transaction.version");
    return version != null && version.maxVersionLevel() >= 2;
  }

  /** Writes the marker that the coordinator left out. */
  public void writeMarker(OpenTransaction open, boolean commit) {
    cluster.run("end it", admin -> ClientInternals.writeMarker(admin, open, commit));
  }
}
