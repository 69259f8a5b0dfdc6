package dev.turnout.comparator.situation;

import static dev.turnout.comparator.situation.Situation.Severity.CRITICAL;
import static dev.turnout.comparator.situation.Situation.Severity.WARNING;

import dev.turnout.comparator.situation.RouteFacts.Handover;
import dev.turnout.comparator.situation.RouteFacts.Steering;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds what keeps the share from being guarded, or from being what the file says. */
record SteeringProblems(RouteFacts facts) {
  private static final int NAMED_ROUTERS = 3;

  List<Problem> find() {
    Steering steering = facts.steering();
    List<Problem> found = new ArrayList<>();
    if (steering.unjudged() != null) {
      found.add(unjudged(steering.unjudged()));
    }
    if (!steering.otherShares().isEmpty()) {
      found.add(otherFiles(steering.otherShares()));
    }
    Handover handover = steering.handover();
    if (handover != null && handover.retryAt() != null) {
      found.add(
          new Problem(
              WARNING,
              "The raise to " + Sentences.percent(handover.share()) + " is put off",
              "To keep each key's order, a raise needs legacy's queue to drain, and it has not.",
              "See why with "
                  + facts.command("history")
                  + ". Usually legacy's workers are behind."));
    }
    return found;
  }

  private Problem unjudged(String why) {
    String fix = "Look for the cause in the router's log, and run `turnout check`.";
    return facts.isSplit()
        ? new Problem(
            CRITICAL,
            "The candidate is not guarded",
            Sentences.of(why) + " Meanwhile a failing candidate is not rolled back.",
            fix + " If you doubt the candidate, " + facts.rollBack() + ".")
        : new Problem(WARNING, "The shadow is not being judged", Sentences.of(why), fix);
  }

  private static Problem otherFiles(Map<String, BigDecimal> shares) {
    List<String> named =
        new ArrayList<>(
            shares.entrySet().stream()
                .limit(NAMED_ROUTERS)
                .map(one -> one.getKey() + " has " + Sentences.percent(one.getValue()))
                .toList());
    if (shares.size() > NAMED_ROUTERS) {
      named.add((shares.size() - NAMED_ROUTERS) + " more differ");
    }
    return new Problem(
        WARNING,
        "The files disagree",
        "Not every router has this file's share: %s. The lowest among the routers counts."
            .formatted(Sentences.listing(named)),
        "Give every router the same file.");
  }
}
