package dev.turnout.config;

import java.time.Duration;
import java.util.List;

/**
 * A rollout plan: the shares that a route goes through.
 *
 * @param steps in rising order; 0 is the shadow step
 * @param hold the minimum time on each step
 */
public record PlanConfig(List<Percent> steps, Duration hold, boolean paused) {

  /** A step as the file names it. */
  public static String nameOf(Percent step) {
    return step.isNone() ? "shadow" : step.toString();
  }
}
