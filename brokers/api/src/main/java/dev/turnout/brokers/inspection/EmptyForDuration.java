package dev.turnout.brokers.inspection;

import dev.turnout.brokers.Broker;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Broker#drained} that needs every reading to be empty for a time, not just one. */
public final class EmptyForDuration implements BooleanSupplier {
  private final Supplier<QueueState> probe;
  private final Duration time;
  private @Nullable Long emptySince;

  public EmptyForDuration(Supplier<QueueState> probe, Duration time) {
    this.probe = probe;
    this.time = time;
  }

  @Override
  public synchronized boolean getAsBoolean() {
    Long since = emptySince;
    emptySince = null; // also when the probe fails
    long asked = System.nanoTime();
    if (!probe.get().isEmpty()) {
      return false;
    }
    emptySince = since == null ? System.nanoTime() : since;
    return Math.max(0, asked - emptySince) >= time.toNanos();
  }
}
