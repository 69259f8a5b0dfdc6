package dev.turnout.comparator.report;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The data for a report's charts: each side's figures over time, in steps. */
public record Timeline(Instant from, Instant to, Map<String, List<Step>> sides) {
  private static final double STALL_SECONDS = 300;

  /**
   * The age of a side's queue at the end, if for minutes up to then the side finished nothing and
   * its oldest message only grew older.
   */
  public OptionalDouble stalledFor(String side) {
    Double latest = null;
    double back = 0;
    List<Step> steps = sides.getOrDefault(side, List.of());
    for (int i = steps.size() - 1; i >= 0 && steps.get(i).finished() == 0; i--) {
      Double age = steps.get(i).queueAgeSeconds();
      if (back >= STALL_SECONDS && (latest == null || age != null)) {
        return latest != null && age != null && latest - age >= STALL_SECONDS / 2
            ? OptionalDouble.of(latest)
            : OptionalDouble.empty();
      }
      latest = latest == null ? age : latest;
      back += steps.get(i).seconds();
    }
    return OptionalDouble.empty();
  }

  /** {@code queueAgeSeconds} is the worst, and null when there was no reading. */
  public record Step(
      double seconds, long finished, long failed, @Nullable Double queueAgeSeconds) {}
}
