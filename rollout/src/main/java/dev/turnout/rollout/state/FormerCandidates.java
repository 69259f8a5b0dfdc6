package dev.turnout.rollout.state;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.QueueAdmin;
import dev.turnout.comparator.report.ReportText;
import java.util.Optional;

/** Queues that were a route's candidate before the file named another. Nothing reclaims them. */
public final class FormerCandidates {
  private FormerCandidates() {}

  /** Says what such a queue still holds, if one does. Fails with {@link StoreException}. */
  public static Optional<String> leftover(
      RolloutRepository repository, Topology topology, QueueAdmin broker) {
    return repository.fedQueues(topology.route()).stream()
        .filter(
            queue -> topology.all().stream().noneMatch(used -> used.name().equals(queue.name())))
        .flatMap(queue -> describe(queue, broker).stream())
        .findFirst();
  }

  private static Optional<String> describe(QueueRef queue, QueueAdmin broker) {
    try {
      return Optional.ofNullable(broker.probe(queue).total())
          .filter(total -> total > 0)
          .map(
              total ->
                  "The former candidate %s still holds %s. To reclaim them, name it as the candidate again and roll back."
                      .formatted(queue.name(), ReportText.count(total, "message")));
    } catch (BrokerException deleted) {
      return Optional.empty();
    }
  }
}
