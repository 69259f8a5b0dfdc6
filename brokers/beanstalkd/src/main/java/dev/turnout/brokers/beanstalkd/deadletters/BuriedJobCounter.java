package dev.turnout.brokers.beanstalkd.deadletters;

import dev.turnout.brokers.deadletters.DeadLetterCounter;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Counts newly buried jobs, ignoring the dip and recovery that {@code turnout dlq} causes. */
public record BuriedJobCounter(DeadLetterCounter byDepth, BooleanSupplier beingRead)
    implements DeadLetterCounter {
  @Override
  public Arrivals since(@Nullable String cursor) {
    boolean before = beingRead.getAsBoolean();
    Arrivals arrivals = byDepth.since(cursor);
    if (!before && !beingRead.getAsBoolean()) {
      return arrivals;
    }
    long depth = Long.parseLong(arrivals.cursor());
    long highest = cursor == null ? depth + 1 : Math.max(depth, Long.parseLong(cursor));
    return new Arrivals(
        arrivals.count(),
        "`turnout dlq` was reading buried jobs, which can hide arrivals",
        List.of(),
        Long.toString(highest));
  }
}
