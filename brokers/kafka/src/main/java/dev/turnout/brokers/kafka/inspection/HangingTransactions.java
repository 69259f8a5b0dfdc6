package dev.turnout.brokers.kafka.inspection;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.KafkaSettings;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.client.TransactionAdmin.OpenTransaction;
import dev.turnout.brokers.kafka.routing.KafkaWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds and ends transactions that stay open on a partition after their coordinator has ended them.
 * The coordinator writes no marker to a partition that has no leader at that moment (KAFKA-20734).
 * Nothing else ends such a transaction, and consumers see no record after it.
 *
 * <p>A {@link KafkaWriter} reuses an id only once its last commit has reached every partition. So a
 * hanging transaction of ours is its id's last, and the coordinator's state gives its outcome.
 */
final class HangingTransactions {
  private static final Logger LOG = LoggerFactory.getLogger(HangingTransactions.class);
  private static final Set<TransactionState> ENDED =
      Set.of(
          TransactionState.COMPLETE_COMMIT,
          TransactionState.COMPLETE_ABORT,
          TransactionState.EMPTY);

  private static final String TO_WRITE_MARKERS =
      "Alter on the cluster (ClusterAction up to Kafka 3.7)";

  private final KafkaSettings settings;
  private final ClusterAdmin cluster;
  private final StallDetector stalls;
  private final TransactionAdmin transactions;

  private final boolean repairs;

  /**
   * @param repairs whether to end the route's own hanging transactions, or only to report them
   */
  HangingTransactions(ClusterAdmin cluster, boolean repairs) {
    this.settings = cluster.settings();
    this.cluster = cluster;
    this.transactions = new TransactionAdmin(cluster);
    this.stalls = new StallDetector(cluster, transactions);
    this.repairs = repairs;
  }

  /** Returns a warning for each transaction that still hangs in the topic. */
  List<String> in(Topic topic) {
    List<TopicPartition> led = topic.partitionsWithLeader();
    if (topic.denies(AclOperation.READ)) {
      return stalls.on(led).entrySet().stream()
          .map(
              stall ->
                  suspectedHang(stall.getKey(), stall.getValue())
                      + " To have the router end it, allow Read on the topic and "
                      + TO_WRITE_MARKERS
                      + "."
                      + " Do not abort it by hand.")
          .toList();
    }
    return cluster.hasOpenTransaction(led)
        ? on(led, open -> stalls.on(List.of(open.partition())).containsValue(open.offset()))
        : List.of();
  }

  /** Returns a warning for each transaction that still hangs in the group's offsets. */
  List<String> inOffsets(String group, Topic topic) {
    if (!transactions.holdOffsets(group, topic.partitions(), KafkaClientFactory.CALL_TIMEOUT)) {
      return List.of();
    }
    BooleanSupplier stalled = () -> stalls.inOffsets(group, topic, settings.transactionIds(group));
    try {
      Topic offsets = cluster.topic(TransactionAdmin.OFFSETS_TOPIC);
      // Kafka's own choice of partition, in which the lowest hash counts as 0.
      int hash = group.hashCode();
      int index = hash == Integer.MIN_VALUE ? 0 : Math.abs(hash % offsets.size());
      return on(List.of(offsets.partitions().get(index)), open -> stalled.getAsBoolean());
    } catch (BrokerException e) {
      if (!e.needsOperator()) {
        throw e;
      }
      if (!stalled.getAsBoolean()) {
        return List.of();
      }
      return List.of(
          ("A transaction seems to hang in the offsets of group %s, so topic %s cannot be read on."
                  + " To have the router end it, allow Read on topic %s and %s.")
              .formatted(group, topic.name(), TransactionAdmin.OFFSETS_TOPIC, TO_WRITE_MARKERS));
    }
  }

  /**
   * @param stalled judges a transaction with no known id, which may be another user's live one
   */
  private List<String> on(List<TopicPartition> partitions, Predicate<OpenTransaction> stalled) {
    List<String> left = new ArrayList<>();
    for (OpenTransaction open : transactions.openOn(partitions, KafkaClientFactory.CALL_TIMEOUT)) {
      String id = transactions.idOf(open.producerId()).orElse(null);
      TransactionDescription last = id == null ? null : transactions.describe(id).orElse(null);
      if (id == null || last == null) {
        if (stalled.test(open) && isStillOpen(open)) {
          left.add(suspectedHang(open.partition(), open.offset()) + " " + unknownIdAdvice(open));
        }
      } else if (ENDED.contains(last.state()) && isStillOpen(open)) {
        // The partition had it open both before and after the coordinator said it had ended.
        repair(open, id, last).map(advice -> name(open) + " " + advice).ifPresent(left::add);
      }
    }
    return left;
  }

  private boolean isStillOpen(OpenTransaction open) {
    return transactions
        .openOn(List.of(open.partition()), KafkaClientFactory.CALL_TIMEOUT)
        .contains(open);
  }

  private static String unknownIdAdvice(OpenTransaction open) {
    return ("Its id has expired or is hidden from this user, so its outcome is unknown. If"
            + " `kafka-transactions.sh list`, run by an administrator, shows no producer %d, end it"
            + " with `kafka-transactions.sh abort`. %s")
        .formatted(
            open.producerId(),
            open.partition().topic().equals(TransactionAdmin.OFFSETS_TOPIC)
                ? "If it was committed, its records are then routed again."
                : "First save its records with a read_uncommitted consumer: if it was committed,"
                    + " they must be sent again.");
  }

  /** Ends the transaction if that is safe. Otherwise returns advice for the operator. */
  private Optional<String> repair(OpenTransaction open, String id, TransactionDescription last) {
    boolean commit = last.state() == TransactionState.COMPLETE_COMMIT;
    // If the epoch has not risen, the coordinator's answer may be about the previous transaction.
    int later = last.producerEpoch() - open.epoch();
    if (!isOurs(id)
        || last.producerId() != open.producerId()
        || later < 1
        || (commit && later > 1)) {
      return Optional.of(
          ("Turnout cannot safely end it. Its id %s is in state %s. Aborting it with"
                  + " kafka-transactions.sh loses its records if it was committed.")
              .formatted(id, last.state()));
    }
    if (!repairs) {
      return Optional.of("A running router ends it within a minute.");
    }
    try {
      transactions.writeMarker(open, commit);
    } catch (BrokerException e) {
      return Optional.of(
          e.getCause() instanceof ClusterAuthorizationException
              ? "To have the router end it, allow "
                  + TO_WRITE_MARKERS
                  + ". Do not abort it by hand."
              : requireNonNull(e.getMessage()));
    }
    LOG.warn("{} It is now {} there too.", name(open), commit ? "committed" : "aborted");
    return Optional.empty();
  }

  private boolean isOurs(String id) {
    return settings.transactionalReaders().stream()
        .anyMatch(queue -> settings.transactionIds(requireNonNull(queue.group())).owns(id));
  }

  private static String suspectedHang(TopicPartition partition, long offset) {
    return ("A transaction seems to hang at offset %d of partition %d of topic %s, which holds up"
            + " its readers.")
        .formatted(offset, partition.partition(), partition.topic());
  }

  private static String name(OpenTransaction open) {
    return ("Kafka left a transaction hanging at offset %d of partition %d of topic %s, which"
            + " holds up its readers.")
        .formatted(open.offset(), open.partition().partition(), open.partition().topic());
  }
}
