package dev.turnout.rollout.state;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.QueueAdmin;
import dev.turnout.comparator.report.ReportText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queues that got messages as a route's candidate, and may still hold some. Only the one that
 * the file names is reclaimed, so the operator must hear of the others.
 *
 * @param leftover what one of the others still holds, or why that is unknown
 */
public record FedQueues(List<QueueRef> queues, @Nullable String leftover) {
  static final FedQueues NONE = new FedQueues(List.of(), null);

  public FedQueues with(QueueRef candidate) {
    Stream<QueueRef> others = queues.stream().filter(each -> !each.name().equals(candidate.name()));
    return new FedQueues(Stream.concat(others, Stream.of(candidate)).toList(), leftover);
  }

  /** Measures the queues that the route no longer names. */
  public FedQueues measured(Topology topology, QueueAdmin broker) {
    List<QueueRef> kept = new ArrayList<>();
    String found = null;
    for (QueueRef queue : queues) {
      boolean named = topology.all().stream().anyMatch(used -> used.name().equals(queue.name()));
      String text = named ? null : leftoverIn(queue, broker);
      // A retry can return to an empty queue. A finished topic is forgotten, because it would look
      // unread once its group's offsets have expired.
      if (named || text != null || queue.group() == null) {
        kept.add(queue);
      }
      found = found == null ? text : found;
    }
    return new FedQueues(kept, found);
  }

  private static @Nullable String leftoverIn(QueueRef queue, QueueAdmin broker) {
    String unknown = "the former candidate " + queue.name() + " may still hold messages";
    try {
      Long total = broker.probe(queue).total();
      if (total == null) {
        return unknown + "; delete it if it is finished";
      }
      return total == 0
          ? null
          : "the former candidate %s still holds %s; to reclaim them, name it as the candidate again and roll back"
              .formatted(queue.name(), ReportText.count(total, "message"));
    } catch (BrokerException e) {
      return e.isMissingQueue() ? null : unknown + ": " + e.getMessage();
    }
  }
}
