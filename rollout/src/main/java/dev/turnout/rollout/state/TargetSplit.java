package dev.turnout.rollout.state;

import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import org.jspecify.annotations.Nullable;

/**
 * The split that a route should have.
 *
 * @param reason why the share is what it is
 */
public record TargetSplit(Percent share, Percent mirror, String reason) {
  /**
   * @param cap the lowest share in any router's file
   */
  public static TargetSplit of(RouteConfig route, RolloutState state, Percent cap) {
    Split file = route.split();
    Percent share = file.share().min(cap);
    String reason = file.share().isAbove(cap) ? "as in another router's file" : "as in the file";
    Percent mirror = file.mirror();
    if (route.plan() != null) {
      Percent allowed = PlanRules.allowed(route.plan(), state);
      mirror = allowed.isNone() ? Percent.ALL : mirror;
      if (share.isAbove(allowed)) {
        share = allowed;
        reason = "the plan is at step " + PlanConfig.nameOf(allowed);
      }
    }
    if (!share.isNone() && Rules.changesKeySides(route, state)) {
      share = Percent.NONE;
      reason = "the salt or key has changed, so all keys go back to legacy first";
    }
    // A reclaim may have moved a key's earlier messages to legacy, which only a raise waits for.
    if (!share.isNone() && route.ordered() && state.isDroppingToZero()) {
      share = Percent.NONE;
      reason = "to keep the order, a drop to 0 is finished before the share rises again";
    }
    return new TargetSplit(share, mirror, reason).under(state.latch());
  }

  public TargetSplit under(@Nullable Latch latch) {
    return latch == null ? this : new TargetSplit(Percent.NONE, mirror, latch.text());
  }
}
