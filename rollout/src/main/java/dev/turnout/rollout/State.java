package dev.turnout.rollout;

import dev.turnout.comparator.guard.Step;
import dev.turnout.config.Percent;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a route's rollout stands. All routers and commands share it through the store.
 *
 * @param freeze an abort that stops the plan and leaves traffic alone
 * @param planShare how far the plan has climbed
 * @param step null until a router has first run. No router gives the candidate more than its share
 * @param reclaimOwed whether the candidate may have been sent messages that it still has
 */
record State(
    @Nullable Latch latch,
    @Nullable Latch freeze,
    Percent planShare,
    @Nullable Settled step,
    @Nullable Handover handover,
    boolean reclaimOwed) {
  static final State NEW = new State(null, null, Percent.NONE, null, null, false);

  /**
   * @param rules stands for whatever else decides a message's side
   */
  record Settled(Instant since, Percent share, Percent mirror, String rules) {
    Step asStep() {
      return new Step(since, share, mirror);
    }
  }

  /**
   * @param retryAt null while routers pause for it; otherwise it is a raise that timed out
   */
  record Handover(Instant since, Percent share, @Nullable Instant retryAt) {}

  Percent share() {
    return step == null ? Percent.NONE : step.share();
  }

  Percent mirror() {
    return step == null ? Percent.NONE : step.mirror();
  }

  /** Null while the new consumer gets neither messages nor copies. */
  @Nullable Settled stepToJudge() {
    return share().isNone() && mirror().isNone() ? null : step;
  }

  /** The start of the handover that routers must pause for, if there is one. */
  @Nullable Instant pause() {
    return handover == null || handover.retryAt() != null ? null : handover.since();
  }

  State withLatch(@Nullable Latch other) {
    return new State(other, freeze, planShare, step, handover, reclaimOwed);
  }

  State withFreeze(@Nullable Latch other) {
    return new State(latch, other, planShare, step, handover, reclaimOwed);
  }

  State withPlanShare(Percent other) {
    return new State(latch, freeze, other, step, handover, reclaimOwed);
  }

  State withStep(Settled other) {
    return new State(
        latch, freeze, planShare, other, handover, reclaimOwed || !other.share().isNone());
  }

  State withHandover(@Nullable Handover other) {
    return new State(latch, freeze, planShare, step, other, reclaimOwed);
  }

  State reclaimed() {
    return new State(latch, freeze, planShare, step, handover, false);
  }
}
