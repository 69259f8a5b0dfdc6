package dev.turnout.config;

import dev.turnout.config.parsing.ConfigSection;
import java.time.Duration;
import java.util.List;

/**
 * A rollout plan: the shares that a route goes through.
 *
 * @param steps in rising order; 0 is the shadow step
 * @param hold the minimum time on each step
 */
public record PlanConfig(List<Percent> steps, Duration hold, boolean paused) {
  private static final String SHADOW = "shadow";

  public static PlanConfig read(ConfigSection plan) {
    List<Percent> steps =
        plan.list("steps", PlanConfig::step)
            .filter(list -> !list.isEmpty())
            .orElseThrow(() -> plan.missing("steps", "[shadow, 1, 10, 50, 100]"));
    if (!steps.equals(steps.stream().distinct().sorted().toList())) {
      throw plan.wrong("steps", "must rise; write it like [shadow, 1, 10, 50, 100]");
    }
    return new PlanConfig(
        steps,
        plan.duration("hold").orElse(Duration.ofHours(24)),
        plan.flag("paused").orElse(false));
  }

  private static Percent step(String text) {
    if (text.equalsIgnoreCase(SHADOW)) {
      return Percent.NONE;
    }
    Percent share = Percent.parse(text);
    if (share.equals(Percent.NONE)) {
      throw new IllegalArgumentException("would gather no evidence; write shadow instead of 0");
    }
    return share;
  }

  /** A step as the file names it. */
  public static String nameOf(Percent step) {
    return step.equals(Percent.NONE) ? SHADOW : step.toString();
  }
}
