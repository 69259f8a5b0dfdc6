package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.QueueRef;
import dev.turnout.comparator.guard.Step;
import dev.turnout.config.Percent;
import dev.turnout.messages.Side;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a route's rollout stands. All routers and commands share it through the store.
 *
 * @param freeze an abort that stops the plan and leaves traffic alone
 * @param planShare how far the plan has climbed
 * @param step null until a router has first run. No router gives the candidate more than its share
 * @param reclaimOwed whether Turnout may empty the candidate's queue, because it has sent to it or
 *     rolled it back
 * @param versions the last that each side reported, by the side's label
 * @param candidate the queue that {@code reclaimOwed} is about; null until a router has named it
 */
public record RolloutState(
    @Nullable Latch latch,
    @Nullable Latch freeze,
    Percent planShare,
    @Nullable StoredStep step,
    @Nullable Handover handover,
    boolean reclaimOwed,
    Map<String, Version> versions,
    @Nullable String candidate) {
  public static final RolloutState NEW =
      new RolloutState(null, null, Percent.NONE, null, null, false, Map.of(), null);

  /** A stored state may have no versions. */
  public RolloutState {
    versions = requireNonNullElse(versions, Map.of());
    reclaimOwed |= latch != null;
  }

  /** {@code since} is when the guard first saw it. */
  public record Version(String name, Instant since) {}

  /**
   * @param rules the other settings that decide a message's side, as text
   */
  public record StoredStep(Instant since, Percent share, Percent mirror, String rules) {
    public Step asStep() {
      return new Step(since, share, mirror);
    }
  }

  /**
   * @param retryAt when to retry a raise that timed out; null while routers are paused for it
   */
  public record Handover(Instant since, Percent share, @Nullable Instant retryAt) {}

  public Percent share() {
    return step == null ? Percent.NONE : step.share();
  }

  public Percent mirror() {
    return step == null ? Percent.NONE : step.mirror();
  }

  /** Null while the new consumer gets neither messages nor copies. */
  public @Nullable StoredStep stepToJudge() {
    return share().isNone() && mirror().isNone() ? null : step;
  }

  /** The start of the handover that routers must pause for, if there is one. */
  public @Nullable Instant pause() {
    return handover == null || handover.retryAt() != null ? null : handover.since();
  }

  boolean isDroppingToZero() {
    return handover != null && handover.share().isNone();
  }

  /** When the evidence and the plan's hold began: with the step, or with a later new version. */
  public @Nullable Instant trialSince() {
    Version version = versions.get((share().isNone() ? Side.SHADOW : Side.CANDIDATE).label());
    if (step == null) {
      return null;
    }
    return version == null || version.since().isBefore(step.since())
        ? step.since()
        : version.since();
  }

  /** Whether Turnout may empty this queue. Having sent to another candidate queue is not enough. */
  public boolean owesReclaimOf(QueueRef queue) {
    return latch != null || (reclaimOwed && (candidate == null || candidate.equals(queue.name())));
  }

  /** {@code fed} is whether that queue is getting messages now. */
  RolloutState withCandidate(@Nullable QueueRef queue, boolean fed) {
    return queue == null
        ? this
        : new RolloutState(
            latch,
            freeze,
            planShare,
            step,
            handover,
            fed || owesReclaimOf(queue),
            versions,
            queue.name());
  }

  public RolloutState withLatch(@Nullable Latch other) {
    return new RolloutState(
        other, freeze, planShare, step, handover, reclaimOwed, versions, candidate);
  }

  RolloutState withFreeze(@Nullable Latch other) {
    return new RolloutState(
        latch, other, planShare, step, handover, reclaimOwed, versions, candidate);
  }

  RolloutState withPlanShare(Percent other) {
    return new RolloutState(latch, freeze, other, step, handover, reclaimOwed, versions, candidate);
  }

  public RolloutState withStep(StoredStep other) {
    return new RolloutState(
        latch,
        freeze,
        planShare,
        other,
        handover,
        reclaimOwed || !other.share().isNone(),
        versions,
        candidate);
  }

  RolloutState withHandover(@Nullable Handover other) {
    return new RolloutState(
        latch, freeze, planShare, step, other, reclaimOwed, versions, candidate);
  }

  RolloutState withVersion(String side, Version version) {
    Map<String, Version> all = new TreeMap<>(versions);
    all.put(side, version);
    return new RolloutState(latch, freeze, planShare, step, handover, reclaimOwed, all, candidate);
  }

  RolloutState withoutVersions() {
    return new RolloutState(
        latch, freeze, planShare, step, handover, reclaimOwed, Map.of(), candidate);
  }
}
