package dev.turnout.app.dashboard;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.Routers;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.Status;
import java.util.ArrayList;
import java.util.List;

/** The rollback and resume buttons, and what their dialogs say before anything is done. */
public record Controls(RouteConfig route, Status.Route status, boolean permitted) {
  public boolean mayRollBack() {
    return permitted && route.topology().candidate() != null && status.facts().rollback() == null;
  }

  public boolean mayResume() {
    return permitted && (status.facts().rollback() != null || status.freeze() != null);
  }

  public List<String> rollbackWarnings() {
    Live live = requireNonNull(status.facts().live());
    List<String> warnings = new ArrayList<>();
    if (status.facts().rollback() != null) {
      warnings.add(
          "The route has been rolled back meanwhile. Confirm to add your reason to the history.");
    }
    if (live.trouble(Side.LEGACY).isPresent()) {
      warnings.add(
          "Legacy is not working off its queue, so all messages would wait there. See to its workers first.");
    } else if (live.legacyQuiet()) {
      warnings.add("Legacy has shown no sign of life lately. Check that its workers run.");
    }
    if (live.storeProblem() != null) {
      warnings.add(
          "The store is unavailable, so only the broker will hold the rollback, and your reason will be lost.");
    } else if (live.routers() != Routers.ROUTING) {
      warnings.add("No router is at work, so the candidate's backlog will not move yet.");
    }
    if (route.ordered()) {
      warnings.add("To keep each key's order, a working candidate first finishes its queue.");
    }
    return warnings;
  }

  public String resumeEffect() {
    if (status.facts().rollback() == null) {
      return "The traffic stays as it is, and the guard starts again on fresh evidence.";
    }
    if (route.plan() == null) {
      return "The candidate gets the file's " + route.split().share() + "% again.";
    }
    Percent first = route.plan().steps().get(0).min(route.split().share());
    return "The plan starts again, with "
        + (first.isNone() ? "only copies for the shadow." : first + "% for the candidate.");
  }
}
