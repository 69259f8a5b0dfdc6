package dev.turnout.brokers.intake;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A worker's queues and limits, as its {@link Intake} needs them.
 *
 * @param queue its {@code start} is where a group with no position begins
 * @param dlq null for a shadow worker, which never dead-letters and sends its jobs to no other
 *     queue
 * @param concurrency how many jobs run at once
 * @param capacity the most claims that are held at once: those running, and those that wait for
 *     their key or for a retry
 * @param lease how long a dead worker's claims stay hidden, on brokers that let a consumer choose
 */
public record WorkerSpec(
    QueueRef queue,
    @Nullable QueueRef dlq,
    Format format,
    int concurrency,
    int capacity,
    Duration lease) {

  /** These queues in the form of a route, for code that is shared with the router. */
  public Topology topology() {
    Map<Side, QueueRef> dlqs = dlq == null ? Map.of() : Map.of(Side.LEGACY, dlq);
    return new Topology(queue.name(), format, queue, queue, null, null, dlqs, false);
  }
}
