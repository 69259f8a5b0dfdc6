package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.report.Check;
import java.time.Instant;
import java.util.List;

/**
 * A rollback, or the reason for a frozen plan.
 *
 * @param cause {@link #ABORT} or {@link #ROLLBACK}, as in the history
 * @param evidence the checks that fired
 * @param id identifies the latch in the broker's copy
 */
public record Latch(Instant at, String cause, String text, List<Check> evidence, String id) {
  public static final String ABORT = "abort";
  public static final String ROLLBACK = "rollback";

  private static final String FOUND = "rolled back, as the broker records";

  /** A stored latch may have no id. */
  public Latch {
    id = requireNonNullElse(id, idAt(at));
  }

  public Latch(Instant at, String cause, String text, List<Check> evidence) {
    this(at, cause, text, evidence, idAt(at));
  }

  /** A latch found only in the broker, which keeps neither its time nor its reason. */
  public static Latch found(Instant now) {
    return new Latch(now, ROLLBACK, FOUND, List.of());
  }

  /** Six characters, which is enough to tell a route's last few latches apart. */
  private static String idAt(Instant at) {
    return Long.toString(Math.floorMod(at.toEpochMilli(), 1L << 31), Character.MAX_RADIX);
  }

  /** Whether this is the same latch as the other, and has the reason that the other lacks. */
  boolean explains(Latch other) {
    return id.equals(other.id) && other.text.equals(FOUND) && !text.equals(FOUND);
  }

  Latch withId(String other) {
    return new Latch(at, cause, text, evidence, other);
  }
}
