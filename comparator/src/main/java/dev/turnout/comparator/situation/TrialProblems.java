package dev.turnout.comparator.situation;

import static dev.turnout.comparator.situation.Situation.Severity.CRITICAL;
import static dev.turnout.comparator.situation.Situation.Severity.WARNING;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.situation.RouteFacts.Stop;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds what is wrong with the new consumer, and tells harm to live messages from harm to copies.
 */
record TrialProblems(RouteFacts facts) {
  private static final int QUOTED_CHECKS = 2;

  List<Problem> find() {
    List<Problem> found = new ArrayList<>();
    String twice = fired(TrialProblems::ranTwice);
    if (!twice.isEmpty()) {
      found.add(
          new Problem(
              CRITICAL,
              "Jobs have run twice",
              twice,
              "Run `turnout mirror %s 0`, take that worker off the shadow's queue, and look for doubled work."
                  .formatted(facts.route())));
    }
    if (facts.rollback() != null) {
      found.add(rollback(facts.rollback()));
      return found;
    }
    String live = fired(check -> !ranTwice(check) && !isOnCopies(check));
    if (!live.isEmpty()) {
      found.add(candidate(live));
    }
    String copies = fired(check -> !ranTwice(check) && isOnCopies(check));
    if (!copies.isEmpty()) {
      found.add(shadow(copies));
    }
    if (found.isEmpty() && facts.freeze() != null) {
      found.add(freeze(facts.freeze()));
    }
    return found;
  }

  private static boolean ranTwice(Check check) {
    return check.name().equals(Check.REAL_EFFECTS);
  }

  private static boolean isOnCopies(Check check) {
    return check.side() == Side.SHADOW;
  }

  private String fired(Predicate<Check> wanted) {
    return facts.evidence().checks().stream()
        .filter(Check::aborts)
        .filter(wanted)
        .limit(QUOTED_CHECKS)
        .map(Check::detail)
        .collect(Collectors.joining(" "));
  }

  private Problem rollback(Stop rollback) {
    return rollback.byGuard()
        ? new Problem(
            CRITICAL,
            "Rolled back: the candidate failed",
            told(rollback),
            "Fix the candidate, then run " + facts.command("resume") + ".")
        : new Problem(
            WARNING,
            "Rolled back",
            told(rollback),
            "When the candidate is ready again, run " + facts.command("resume") + ".");
  }

  private Problem candidate(String why) {
    if (!facts.isSplit()) {
      return new Problem(
          WARNING, "A limit was broken", why, "Find the cause before you raise the share.");
    }
    boolean noWayBack = facts.live() != null && facts.live().hasNoWayBack();
    return new Problem(
        CRITICAL,
        "The candidate is failing on live traffic",
        why,
        noWayBack
            ? "Fix the candidate, or start legacy's workers: the guard rolls back as soon as they run."
            : Sentences.of(facts.rollBack()) + " Then fix the candidate.");
  }

  private Problem shadow(String why) {
    return new Problem(
        WARNING,
        "The shadow is over a limit; live traffic is not affected",
        why,
        "Fix the new consumer, or accept the difference in the file."
            + (facts.freeze() == null ? "" : " Then run " + facts.command("resume") + "."));
  }

  private Problem freeze(Stop freeze) {
    return new Problem(
        WARNING,
        "An earlier abort holds the rollout",
        told(freeze),
        "If its cause is fixed, run " + facts.command("resume") + ".");
  }

  private String told(Stop stop) {
    return Sentences.of("At " + facts.times().format(stop.at()) + ": " + stop.text());
  }
}
