package dev.turnout.brokers.kafka.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.BrokerException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds transactional ids from a router's member id in its group, so that a successor can tell
 * which open transactions belong to routers that have gone. No two producers get the same id.
 */
public record TransactionIds(String prefix, String group) {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionIds.class);
  private static final AtomicLong SERIAL = new AtomicLong();

  /** The prefix of all of one member's ids. */
  public String memberPrefix(String memberId) {
    return prefix + "-" + group + "-" + UUID.nameUUIDFromBytes(memberId.getBytes(UTF_8)) + "-";
  }

  public static String next(String memberPrefix) {
    return memberPrefix + SERIAL.incrementAndGet();
  }

  public boolean owns(String id) {
    return id.matches(Pattern.quote(prefix + "-" + group) + "-[0-9a-f-]{36}-\\d+");
  }

  /**
   * Aborts the open transactions of routers that have left the group. Each hides later records from
   * consumers, and its offsets from the next router, and the broker would take a minute to abort
   * it.
   */
  public void abortOrphans(ClusterAdmin cluster) {
    TransactionAdmin transactions = new TransactionAdmin(cluster);
    try {
      // List transactions before members, so that a router that has just joined is not aborted.
      List<String> open =
          transactions.inState(TransactionState.ONGOING).stream().filter(this::owns).toList();
      if (open.isEmpty()) {
        return;
      }
      List<String> living =
          cluster.members(group).stream().map(member -> memberPrefix(member.consumerId())).toList();
      for (String id : open) {
        if (living.stream().noneMatch(id::startsWith)) {
          transactions.abortUnlessCommitted(id);
          LOG.info("Aborted the transaction that a departed router left open in group {}", group);
        }
      }
    } catch (BrokerException e) {
      LOG.warn("{} A killed router's transaction stays open until it times out.", e.getMessage());
    }
  }
}
