package dev.turnout.brokers.deadletters;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.QueueState;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts new dead letters as rises in a depth that can dip and recover, because somebody is listing
 * the letters or the broker's counters lag. A recovery would count as arrivals, so a lower depth is
 * accepted only once it has lasted with nobody reading the queue.
 *
 * <p>The cursor holds the accepted depth and, while the queue is lower and unread, when it fell.
 */
public record DebouncedDepthCounter(Supplier<QueueState> probe, Duration settling, Clock clock)
    implements DeadLetterCounter {
  @Override
  public Arrivals since(@Nullable String cursor) {
    QueueState state = probe.get();
    if (state.ready() == null) {
      throw new BrokerException("The broker did not give the dead-letter queue's depth.");
    }
    // Held letters are left out: lagging counters can show one letter as both ready and held.
    long depth = state.ready() + requireNonNullElse(state.delayed(), 0L);
    long held = requireNonNullElse(state.inFlight(), 0L);
    boolean read = held > 0 || requireNonNullElse(state.consumers(), 0) > 0;
    String[] parts = (cursor == null ? Long.toString(depth + held) : cursor).split("@");
    long believed = Long.parseLong(parts[0]);
    if (depth >= believed || read) {
      return new Arrivals(
          Math.max(0, depth - believed),
          read ? "a consumer reads the queue, so its depth can hide arrivals" : null,
          List.of(),
          Long.toString(Math.max(depth, believed)));
    }
    long fellAt = parts.length > 1 ? Long.parseLong(parts[1]) : clock.millis();
    boolean settled = clock.millis() - fellAt >= settling.toMillis();
    return new Arrivals(
        0,
        "the queue's depth has fallen, which can hide arrivals",
        List.of(),
        settled ? Long.toString(depth) : believed + "@" + fellAt);
  }
}
