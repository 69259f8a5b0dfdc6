package dev.turnout.brokers;

import dev.turnout.connections.Options;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queues of one route.
 *
 * @param dlqs the sides' dead-letter queues that are on this broker
 * @param orderRequested the file says {@code ordered: true}
 */
public record Topology(
    String route,
    Format format,
    QueueRef source,
    QueueRef legacy,
    @Nullable QueueRef candidate,
    @Nullable QueueRef shadow,
    Map<Side, QueueRef> dlqs,
    boolean orderRequested) {

  public @Nullable QueueRef queue(Side side) {
    return switch (side) {
      case LEGACY -> legacy;
      case CANDIDATE -> candidate;
      case SHADOW -> shadow;
    };
  }

  public boolean isShadow(String queue) {
    return shadow != null && shadow.name().equals(queue);
  }

  /** For brokers that keep the order either way, so that spelling out the default is no change. */
  public Topology withoutOrderRequest() {
    return new Topology(route, format, source, legacy, candidate, shadow, dlqs, false);
  }

  /** The queues that the router writes to. */
  public List<QueueRef> destinations() {
    return Stream.of(legacy, candidate, shadow).filter(Objects::nonNull).toList();
  }

  /** The source, the destinations and the dead-letter queues. */
  public List<QueueRef> all() {
    return Stream.of(List.of(source), destinations(), dlqs.values())
        .flatMap(Collection::stream)
        .toList();
  }

  /** Rejects {@code group} and {@code start}, for brokers that have no consumer groups. */
  public void refuseGroups(Options route) {
    for (QueueRef queue : all()) {
      if (queue.group() != null || queue.start() != null) {
        throw route.wrong(
            "broker", "has no consumer groups; remove group and start from " + queue.name());
      }
    }
  }
}
