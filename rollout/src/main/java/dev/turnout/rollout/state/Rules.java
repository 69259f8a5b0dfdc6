package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every change of a route's state, as a pure function. */
public final class Rules {
  private static final Duration HANDOVER_LIMIT = Duration.ofSeconds(60);
  private static final Duration RAISE_AGAIN_AFTER = Duration.ofMinutes(5);
  private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);
  public static final String FREEZE = "freeze";
  public static final String RESUME = "resume";

  private Rules() {}

  /**
   * Brings the step in line with the files, the plan and the latch.
   *
   * @param cap the lowest share in any router's file
   * @param drained whether all routers have paused, and the side that loses keys has finished
   */
  public static StateChange reconcile(
      RouteConfig route, RolloutState before, Percent cap, boolean drained, Instant now) {
    RolloutState state = before.withPlanShare(before.planShare().min(cap));
    TargetSplit target = TargetSplit.of(route, state, cap);
    state =
        state.withCandidate(
            route.topology().candidate(), !target.share().min(state.share()).isNone());
    StateChange change = StateChange.to(state.withHandover(null));
    if (!route.ordered() || target.share().equals(state.share())) {
      return step(route, change, target, now);
    }
    boolean raise = target.share().isAbove(state.share());
    TargetSplit unmoved = new TargetSplit(state.share(), target.mirror(), "the raise is pending");
    Instant pause = state.pause();
    if (pause == null) {
      RolloutState.Handover pending = state.handover();
      return pending != null
              && pending.share().equals(target.share())
              && now.isBefore(requireNonNull(pending.retryAt()))
          ? step(route, StateChange.to(state), unmoved, now)
          : StateChange.to(
              state.withHandover(new RolloutState.Handover(now, target.share(), null)));
    }
    if (drained) {
      return step(route, change, target, now);
    }
    if (now.isBefore(pause.plus(handoverLimit(route)))) {
      return StateChange.to(
          state.withHandover(new RolloutState.Handover(pause, target.share(), null)));
    }
    if (!raise) {
      return step(
          route,
          change.withEntry(StateChange.ORDER_BREAK, breakText(route, target.share())),
          target,
          now);
    }
    RolloutState paused =
        state.withHandover(new RolloutState.Handover(pause, target.share(), null));
    String why =
        "legacy did not finish its messages within %d s"
            .formatted(handoverLimit(route).toSeconds());
    return step(route, postponeRaise(paused, why, now), unmoved, now);
  }

  /** Ends the pause for a raise, which is tried again later. */
  public static StateChange postponeRaise(RolloutState paused, String why, Instant now) {
    Percent share = requireNonNull(paused.handover()).share();
    RolloutState.Handover pending =
        new RolloutState.Handover(
            requireNonNull(paused.pause()), share, now.plus(RAISE_AGAIN_AFTER));
    return StateChange.to(paused.withHandover(pending))
        .withEntry(
            StateChange.PENDING_RAISE, "the raise to %s is pending: %s".formatted(share, why));
  }

  public static Duration handoverLimit(RouteConfig route) {
    return HANDOVER_LIMIT.plus(route.broker().capabilities().drainedAfter());
  }

  public static String breakText(RouteConfig route, Percent share) {
    return "the share drops to %s although the candidate has not finished within %d s, so keys may be out of order"
        .formatted(share, handoverLimit(route).toSeconds());
  }

  private static StateChange step(
      RouteConfig route, StateChange change, TargetSplit target, Instant now) {
    RolloutState state = change.state();
    RolloutState.StoredStep old = state.step();
    String rules = rulesOf(route);
    if (old != null
        && old.equals(
            new RolloutState.StoredStep(old.since(), target.share(), target.mirror(), rules))) {
      return change;
    }
    RolloutState next =
        state.withStep(new RolloutState.StoredStep(now, target.share(), target.mirror(), rules));
    // Track the share even without a plan, so that a plan added later starts from it.
    next = route.plan() == null ? next.withPlanShare(target.share()).withFreeze(null) : next;
    String text =
        old == null || old.share().equals(target.share())
            ? "share %s, mirror %s".formatted(target.share(), target.mirror())
            : "share %s -> %s".formatted(old.share(), target.share());
    return change.then(next).withEntry(StateChange.STEP, text + ": " + target.reason());
  }

  private static String rulesOf(RouteConfig route) {
    Split split = route.split();
    return "[%s%s%s, %s, %s, %s]"
        .formatted(
            bucketsOf(route),
            keysOf(route),
            split.jobs() == null ? null : new TreeSet<>(split.jobs()),
            new TreeMap<>(split.jobShares()),
            new TreeSet<>(split.pin()),
            new TreeSet<>(split.unpin()));
  }

  /** A version that reads keys differently moves them between the sides, as a new salt does. */
  private static String bucketsOf(RouteConfig route) {
    return route.split().salt() + " #" + JobReader.KEY_READING;
  }

  private static String keysOf(RouteConfig route) {
    JobLayout layout = route.layout();
    // A registry changes what the same paths read.
    String decoding = layout.schemas() == null ? "" : "schema_registry ";
    return ", %s%s, %s, ".formatted(decoding, layout.key(), new TreeMap<>(layout.keyByType()));
  }

  /**
   * Whether this file would put an ordered route's keys on other sides than the step does. They
   * would move both ways at once, which no single handover can make safe.
   */
  public static boolean changesKeySides(RouteConfig route, RolloutState state) {
    RolloutState.StoredStep step = state.step();
    if (step == null || !route.ordered()) {
      return false;
    }
    // At share 100 every key goes to the candidate, so a new salt moves none.
    return step.share().equals(Percent.ALL)
        ? !step.rules().contains(keysOf(route))
        : !step.rules().startsWith("[" + bucketsOf(route) + keysOf(route));
  }

  /** The latch that a judgement calls for, if any. */
  public static @Nullable Latch latchFor(Judgement judgement, BooleanSupplier legacyDead) {
    return judgement.blamesCandidate() && !legacyDead.getAsBoolean()
        ? abort("rolled back by the guard", judgement)
        : null;
  }

  /** For a judgement that needs no latch: notes new versions, then freezes or advances the plan. */
  public static StateChange judged(
      RouteConfig route, RolloutState before, Percent cap, Judgement judgement) {
    if (before.latch() != null) {
      return StateChange.to(before);
    }
    RolloutState.StoredStep step = requireNonNull(before.step());
    if (step.since().isAfter(judgement.at().plus(CLOCK_SLACK))) {
      // The step starts in the future, so it would see no evidence until then.
      RolloutState restarted =
          before.withStep(
              new RolloutState.StoredStep(
                  judgement.at(), step.share(), step.mirror(), step.rules()));
      return StateChange.to(restarted.withoutVersions())
          .withEntry(StateChange.STEP, "the store's clock was set back, so the step starts again");
    }
    StateChange change = versions(before, judgement);
    RolloutState state = change.state();
    PlanConfig plan = route.plan();
    if (judgement.verdict() == Verdict.ABORT) {
      Latch freeze =
          abort(
              judgement.blamesCandidate()
                  ? "not rolled back, because legacy has no consumer"
                  : "the shadow is over a limit, and live traffic is left alone",
              judgement);
      return state.freeze() == null
          ? change.then(state.withFreeze(freeze)).withEntry(FREEZE, freeze.text())
          : change;
    }
    if (plan == null) {
      return judgement.verdict() == Verdict.PASS ? change.then(state.withFreeze(null)) : change;
    }
    PlanRules.Outlook outlook = PlanRules.outlook(plan, state, cap, judgement, judgement.at());
    String version = judgement.versions().get(judgement.side().label());
    return outlook.next() == null || !outlook.waitsFor().isEmpty()
        ? change
        : change
            .then(state.withPlanShare(outlook.next()))
            .withEntry(
                "plan",
                "step %s has passed%s, and the plan climbs to %s"
                    .formatted(
                        PlanConfig.nameOf(state.share()),
                        version == null ? "" : " with version " + version,
                        outlook.next()));
  }

  /** Records new versions. A new version clears a freeze that only its side caused. */
  private static StateChange versions(RolloutState before, Judgement judgement) {
    StateChange change = StateChange.to(before);
    for (Map.Entry<String, String> side : judgement.versions().entrySet()) {
      RolloutState state = change.state();
      RolloutState.Version old = state.versions().get(side.getKey());
      if (old != null && old.name().equals(side.getValue())) {
        continue;
      }
      Latch freeze = state.freeze();
      boolean caused =
          freeze != null
              && freeze.evidence().stream()
                  .allMatch(
                      check -> check.side() != null && check.side().label().equals(side.getKey()));
      RolloutState next =
          state.withVersion(
              side.getKey(), new RolloutState.Version(side.getValue(), judgement.at()));
      change =
          change
              .then(caused ? next.withFreeze(null) : next)
              .withEntry(
                  "version",
                  "the %s runs version %s%s"
                      .formatted(
                          side.getKey(),
                          side.getValue(),
                          old == null ? "" : " instead of " + old.name() + ", on fresh evidence"),
                  old != null && side.getKey().equals(judgement.side().label()));
    }
    return change;
  }

  private static Latch abort(String what, Judgement judgement) {
    List<Check> fired =
        judgement.checks().stream().filter(check -> check.status() == Verdict.ABORT).toList();
    String details = fired.stream().limit(3).map(Check::detail).collect(Collectors.joining(" "));
    String version =
        judgement.versions().get(requireNonNullElse(fired.get(0).side(), judgement.side()).label());
    return new Latch(
        judgement.at(),
        Latch.ABORT,
        what + (version == null ? "" : " (version " + version + ")") + ". " + details,
        fired);
  }

  /** Sets the latch. An existing one stays with its evidence, unless it lacks its reason. */
  public static StateChange latch(RolloutState state, Latch latch) {
    return state.latch() == null || latch.explains(state.latch())
        ? StateChange.to(state.withLatch(latch)).withEntry(latch.cause(), latch.text())
        : StateChange.to(state);
  }

  /**
   * A manual rollback. An existing latch keeps its reason, and the history notes this one. The
   * latch gets the new id, as a resume may have cleared its own.
   */
  public static StateChange rollback(RolloutState state, Latch latch) {
    Latch first = state.latch();
    return first == null
        ? latch(state, latch)
        : StateChange.to(state.withLatch(first.withId(latch.id())))
            .withEntry("note", "again " + latch.text());
  }

  /** Resumes only if the mark clears the latch, so that a later rollback stays in force. */
  public static StateChange resume(RolloutState state, LatchMark mark, Instant now) {
    return mark.clears(state.latch())
        ? resume(state, now, "resumed, as the broker records")
        : StateChange.to(state);
  }

  /** Clears the latch and the freeze, and restarts the evidence. A rolled-back plan starts over. */
  public static StateChange resume(RolloutState state, Instant now, String text) {
    if (state.latch() == null && state.freeze() == null) {
      return StateChange.to(state);
    }
    RolloutState next = state.withLatch(null).withFreeze(null);
    next = state.latch() == null ? next : next.withPlanShare(Percent.NONE);
    RolloutState.StoredStep step = state.step();
    if (step != null) {
      next =
          next.withStep(
              new RolloutState.StoredStep(now, step.share(), step.mirror(), step.rules()));
    }
    return StateChange.to(next).withEntry(RESUME, text);
  }
}
