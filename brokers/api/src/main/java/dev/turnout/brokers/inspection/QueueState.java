package dev.turnout.brokers.inspection;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue at one moment. Null means that the broker does not say, never zero.
 *
 * @param ready messages that a consumer could take now
 * @param delayed messages that are not due yet
 * @param inFlight messages that a consumer holds
 * @param age how long the oldest ready message has waited since it was due; zero when there is none
 */
public record QueueState(
    @Nullable Long ready,
    @Nullable Long delayed,
    @Nullable Long inFlight,
    @Nullable Integer consumers,
    @Nullable Duration age) {

  /** The sum of the known counts; null when even the ready count is unknown. */
  public @Nullable Long total() {
    return ready == null
        ? null
        : ready + requireNonNullElse(delayed, 0L) + requireNonNullElse(inFlight, 0L);
  }

  /** False also when the total is unknown. */
  public boolean isEmpty() {
    return Objects.equals(total(), 0L);
  }
}
