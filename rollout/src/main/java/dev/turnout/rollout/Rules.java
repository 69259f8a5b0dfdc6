package dev.turnout.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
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
final class Rules {
  private static final Duration HANDOVER_LIMIT = Duration.ofSeconds(60);
  private static final Duration RAISE_AGAIN_AFTER = Duration.ofMinutes(5);
  private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);
  static final String FREEZE = "freeze";

  private Rules() {}

  /**
   * Brings the step in line with the files, the plan and the latch.
   *
   * @param cap the lowest share in any router's file
   * @param drained whether all routers have paused, and the side that loses keys has finished
   */
  static Move settle(RouteConfig route, State before, Percent cap, boolean drained, Instant now) {
    State state = before.withPlanShare(before.planShare().min(cap));
    Target target = Target.of(route, state, cap);
    state =
        state.withCandidate(
            route.topology().candidate(), !target.share().min(state.share()).isNone());
    Move move = Move.to(state.withHandover(null));
    if (!route.ordered() || target.share().equals(state.share())) {
      return step(route, move, target, now);
    }
    boolean raise = target.share().isAbove(state.share());
    Target unmoved = new Target(state.share(), target.mirror(), "the raise is pending");
    Instant pause = state.pause();
    if (pause == null) {
      State.Handover pending = state.handover();
      return pending != null
              && pending.share().equals(target.share())
              && now.isBefore(requireNonNull(pending.retryAt()))
          ? step(route, Move.to(state), unmoved, now)
          : Move.to(state.withHandover(new State.Handover(now, target.share(), null)));
    }
    if (drained) {
      return step(route, move, target, now);
    }
    if (now.isBefore(pause.plus(handoverLimit(route)))) {
      return Move.to(state);
    }
    if (!raise) {
      return step(
          route, move.saying(Move.ORDER_BREAK, breakText(route, target.share())), target, now);
    }
    State.Handover pending = new State.Handover(pause, target.share(), now.plus(RAISE_AGAIN_AFTER));
    String text =
        "the raise to %s is pending: legacy did not finish its messages within %d s"
            .formatted(target.share(), handoverLimit(route).toSeconds());
    return step(route, Move.to(state.withHandover(pending)).saying("handover", text), unmoved, now);
  }

  static Duration handoverLimit(RouteConfig route) {
    return HANDOVER_LIMIT.plus(route.broker().drainedAfter());
  }

  static String breakText(RouteConfig route, Percent share) {
    return "the share drops to %s although the candidate has not finished within %d s, so keys may be out of order"
        .formatted(share, handoverLimit(route).toSeconds());
  }

  private static Move step(RouteConfig route, Move move, Target target, Instant now) {
    State state = move.state();
    State.Settled old = state.step();
    String rules = rulesOf(route);
    if (old != null
        && old.equals(new State.Settled(old.since(), target.share(), target.mirror(), rules))) {
      return move;
    }
    State next = state.withStep(new State.Settled(now, target.share(), target.mirror(), rules));
    // Track the share even without a plan, so that a plan added later starts from it.
    next = route.plan() == null ? next.withPlanShare(target.share()).withFreeze(null) : next;
    String text =
        old == null || old.share().equals(target.share())
            ? "share %s, mirror %s".formatted(target.share(), target.mirror())
            : "share %s -> %s".formatted(old.share(), target.share());
    return move.then(next).saying(Move.STEP, text + ": " + target.reason());
  }

  private static String rulesOf(RouteConfig route) {
    Split split = route.split();
    return "[%s%s%s, %s, %s, %s]"
        .formatted(
            split.salt(),
            keysOf(route),
            split.jobs() == null ? null : new TreeSet<>(split.jobs()),
            new TreeMap<>(split.jobShares()),
            new TreeSet<>(split.pin()),
            new TreeSet<>(split.unpin()));
  }

  private static String keysOf(RouteConfig route) {
    return ", %s, %s, ".formatted(route.layout().key(), new TreeMap<>(route.layout().keyByType()));
  }

  /**
   * Whether this file would put an ordered route's keys on other sides than the step does. They
   * would move both ways at once, which no single handover can make safe.
   */
  static boolean reshuffles(RouteConfig route, State state) {
    State.Settled step = state.step();
    if (step == null || !route.ordered()) {
      return false;
    }
    // At share 100 every key goes to the candidate, so a new salt moves none.
    return step.share().equals(Percent.ALL)
        ? !step.rules().contains(keysOf(route))
        : !step.rules().startsWith("[" + route.split().salt() + keysOf(route));
  }

  /** The latch that a judgement calls for, if any. */
  static @Nullable Latch latchFor(Judgement judgement, BooleanSupplier legacyDead) {
    return judgement.blamesCandidate() && !legacyDead.getAsBoolean()
        ? abort("rolled back by the guard", judgement)
        : null;
  }

  /** For a judgement that needs no latch: notes new versions, then freezes or advances the plan. */
  static Move judged(RouteConfig route, State before, Percent cap, Judgement judgement) {
    if (before.latch() != null) {
      return Move.to(before);
    }
    State.Settled step = requireNonNull(before.step());
    if (step.since().isAfter(judgement.at().plus(CLOCK_SLACK))) {
      // The step starts in the future, so it would see no evidence until then.
      State restarted =
          before.withStep(
              new State.Settled(judgement.at(), step.share(), step.mirror(), step.rules()));
      return Move.to(restarted.withoutVersions())
          .saying(Move.STEP, "the store's clock was set back, so the step starts again");
    }
    Move move = versions(before, judgement);
    State state = move.state();
    PlanConfig plan = route.plan();
    if (judgement.verdict() == Verdict.ABORT) {
      Latch freeze =
          abort(
              judgement.blamesCandidate()
                  ? "not rolled back, because legacy has no consumer"
                  : "the shadow is over a limit, and live traffic is left alone",
              judgement);
      return state.freeze() == null
          ? move.then(state.withFreeze(freeze)).saying(FREEZE, freeze.text())
          : move;
    }
    if (plan == null) {
      return judgement.verdict() == Verdict.PASS ? move.then(state.withFreeze(null)) : move;
    }
    Plan.Outlook outlook = Plan.outlook(plan, state, cap, judgement, judgement.at());
    String version = judgement.versions().get(judgement.side().label());
    return outlook.next() == null || !outlook.waitsFor().isEmpty()
        ? move
        : move.then(state.withPlanShare(outlook.next()))
            .saying(
                "plan",
                "step %s has passed%s, and the plan climbs to %s"
                    .formatted(
                        PlanConfig.nameOf(state.share()),
                        version == null ? "" : " with version " + version,
                        outlook.next()));
  }

  /** Records new versions. A new version clears a freeze that only its side caused. */
  private static Move versions(State before, Judgement judgement) {
    Move move = Move.to(before);
    for (Map.Entry<String, String> side : judgement.versions().entrySet()) {
      State state = move.state();
      State.Version old = state.versions().get(side.getKey());
      if (old != null && old.name().equals(side.getValue())) {
        continue;
      }
      Latch freeze = state.freeze();
      boolean caused =
          freeze != null
              && freeze.evidence().stream()
                  .allMatch(
                      check -> check.side() != null && check.side().label().equals(side.getKey()));
      State next =
          state.withVersion(side.getKey(), new State.Version(side.getValue(), judgement.at()));
      move =
          move.then(caused ? next.withFreeze(null) : next)
              .saying(
                  "version",
                  "the %s runs version %s%s"
                      .formatted(
                          side.getKey(),
                          side.getValue(),
                          old == null ? "" : " instead of " + old.name() + ", on fresh evidence"),
                  old != null && side.getKey().equals(judgement.side().label()));
    }
    return move;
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
  static Move latch(State state, Latch latch) {
    return state.latch() == null || latch.explains(state.latch())
        ? Move.to(state.withLatch(latch)).saying(latch.cause(), latch.text())
        : Move.to(state);
  }

  /** A manual rollback. An existing latch gets the new id, as a resume may have cleared its own. */
  static Move rollback(State state, Latch latch) {
    Latch first = state.latch();
    return first == null ? latch(state, latch) : Move.to(state.withLatch(first.withId(latch.id())));
  }

  /** Resumes only if the mark clears the latch, so that a later rollback stays in force. */
  static Move resume(State state, Mark mark, Instant now) {
    return mark.clears(state.latch()) ? resume(state, now) : Move.to(state);
  }

  /** Clears the latch and the freeze, and restarts the evidence. A rolled-back plan starts over. */
  static Move resume(State state, Instant now) {
    if (state.latch() == null && state.freeze() == null) {
      return Move.to(state);
    }
    State next = state.withLatch(null).withFreeze(null);
    next = state.latch() == null ? next : next.withPlanShare(Percent.NONE);
    State.Settled step = state.step();
    if (step != null) {
      next = next.withStep(new State.Settled(now, step.share(), step.mirror(), step.rules()));
    }
    return Move.to(next).saying("resume", "resumed, on fresh evidence");
  }
}
