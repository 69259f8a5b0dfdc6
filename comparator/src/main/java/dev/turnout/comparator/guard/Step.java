package dev.turnout.comparator.guard;

import dev.turnout.config.Percent;
import dev.turnout.messages.Side;
import java.time.Instant;

/**
 * A stretch of time in which messages were split in one way.
 *
 * @param since no evidence from before counts
 * @param share the effective share
 */
public record Step(Instant since, Percent share, Percent mirror) {
  boolean isShadow() {
    return share.equals(Percent.NONE);
  }

  /** The side under test. */
  Side side() {
    return isShadow() ? Side.SHADOW : Side.CANDIDATE;
  }

  /** Whether legacy has traffic to compare with. */
  boolean compares() {
    return !share.equals(Percent.ALL);
  }

  double fraction() {
    return (double) share.buckets() / Percent.BUCKETS;
  }
}
