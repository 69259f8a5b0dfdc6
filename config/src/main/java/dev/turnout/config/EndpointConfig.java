package dev.turnout.config;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.connections.Tls;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A side's {@code url}: the HTTP endpoint to which Turnout posts the jobs of that side's queue.
 *
 * @param url as written. Its query may hold a secret, so show only {@link #toString}
 * @param secret the key that signs requests, in Base64; null for none
 * @param tls null for plain HTTP
 * @param spec the side's queues, and how many jobs run at once
 * @param intakes makes a worker's access to a queue on the route's broker, without I/O
 */
public record EndpointConfig(
    String url,
    @Nullable String secret,
    @Nullable Tls tls,
    WorkerSpec spec,
    Duration timeout,
    int attempts,
    Duration backoff,
    Duration maxBackoff,
    Function<WorkerSpec, Intake> intakes) {

  public boolean isShadow() {
    return spec.dlq() == null;
  }

  /** The same endpoint, fed from another queue. */
  public EndpointConfig reading(QueueRef queue) {
    WorkerSpec other =
        new WorkerSpec(
            queue, spec.dlq(), spec.format(), spec.concurrency(), spec.capacity(), spec.lease());
    return new EndpointConfig(
        url, secret, tls, other, timeout, attempts, backoff, maxBackoff, intakes);
  }

  @Override
  public String toString() {
    return url.replaceFirst("\\?.*", "");
  }
}
