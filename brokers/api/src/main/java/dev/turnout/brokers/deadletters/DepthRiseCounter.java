package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.QueueState;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts new dead letters as rises in the queue's depth, for brokers that keep no count. */
public record DepthRiseCounter(Supplier<QueueState> probe) implements DeadLetterCounter {
  @Override
  public Arrivals since(@Nullable String cursor) {
    QueueState state = probe.get();
    Long depth = state.total();
    if (depth == null) {
      throw new BrokerException("The broker did not give the dead-letter queue's depth.");
    }
    long rise = cursor == null ? 0 : depth - Long.parseLong(cursor);
    boolean consumed =
        Objects.requireNonNullElse(state.consumers(), 0) > 0
            || Objects.requireNonNullElse(state.inFlight(), 0L) > 0;
    String doubt = consumed ? "a consumer reads the queue, so its depth can hide arrivals" : null;
    return new Arrivals(Math.max(0, rise), doubt, List.of(), Long.toString(depth));
  }
}
