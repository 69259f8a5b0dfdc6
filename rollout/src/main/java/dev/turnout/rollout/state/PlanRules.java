package dev.turnout.rollout.state;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out a plan's next step, and what that step is waiting for. */
public final class PlanRules {
  /**
   * @param next null at the last step
   * @param waitsFor empty when the next step is due
   * @param expectedAt null when waiting alone will not make the step due
   */
  public record Outlook(
      @Nullable Percent next, List<String> waitsFor, @Nullable Instant expectedAt) {}

  private PlanRules() {}

  public static Percent allowed(PlanConfig plan, RolloutState state) {
    return Collections.max(List.of(state.planShare(), plan.steps().get(0)));
  }

  /**
   * @param cap the lowest share in any router's file
   * @param judgement of the state's step
   */
  public static Outlook outlook(
      PlanConfig plan,
      RolloutState state,
      Percent cap,
      @Nullable Judgement judgement,
      Instant now) {
    Percent allowed = allowed(plan, state);
    Percent next =
        plan.steps().stream().filter(step -> step.isAbove(allowed)).findFirst().orElse(null);
    if (next == null) {
      return new Outlook(null, List.of(), null);
    }
    List<String> obstacles = obstacles(plan, state, cap, allowed);
    if (!obstacles.isEmpty()) {
      return new Outlook(next, obstacles, null);
    }
    List<String> waitsFor = new ArrayList<>();
    Instant held = requireNonNull(state.trialSince()).plus(plan.hold());
    Instant expected = Collections.max(List.of(held, now));
    if (now.isBefore(held)) {
      waitsFor.add("the hold (" + ReportText.duration(Duration.between(now, held)) + " more)");
    }
    if (judgement == null || judgement.verdict() != Verdict.PASS) {
      waitsFor.add("a pass");
      // If there are enough messages and still no pass, more time will not bring one.
      expected =
          judgement == null || judgement.proven() || judgement.verdict() == Verdict.ABORT
              ? null
              : expected;
    }
    if (judgement == null || !judgement.proven()) {
      waitsFor.add("the promotion test");
      expected =
          judgement == null || expected == null || judgement.provenIn() == null
              ? null
              : Collections.max(List.of(expected, judgement.at().plus(judgement.provenIn())));
    }
    return new Outlook(next.min(cap), List.copyOf(waitsFor), expected);
  }

  /** All that holds the plan, and that no evidence can remove. */
  private static List<String> obstacles(
      PlanConfig plan, RolloutState state, Percent cap, Percent allowed) {
    List<String> found = new ArrayList<>();
    if (state.latch() != null || state.freeze() != null) {
      found.add("`turnout resume`");
    }
    if (plan.paused()) {
      found.add("`paused` to be taken out of the file");
    }
    if (!cap.isAbove(allowed)) {
      found.add("a `share` above " + allowed + " in the file");
    }
    if (state.step() == null) {
      found.add("a router to run");
    } else if (found.isEmpty() && !state.share().equals(allowed)) {
      found.add("the handover to " + allowed);
    }
    return List.copyOf(found);
  }
}
