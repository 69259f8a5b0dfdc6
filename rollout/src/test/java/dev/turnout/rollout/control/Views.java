package dev.turnout.rollout.control;

import static dev.turnout.rollout.Given.START;
import static dev.turnout.rollout.Given.percent;

import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.Given;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;

/** What a router knows of a route, for tests of the pure rules. */
final class Views {
  private Views() {}

  /** A route with these settings, whose stored step has that share. */
  static RouteController.View atStep(int share, String settings) {
    RouteConfig route = Given.route(settings);
    RolloutState first =
        Rules.reconcile(route, RolloutState.NEW, Percent.NONE, false, START).state();
    String rules = first.step().rules();
    return of(
        route,
        first.withStep(new RolloutState.StoredStep(START, percent(share), Percent.NONE, rules)));
  }

  static RouteController.View of(RouteConfig route, RolloutState state) {
    return new RouteController.View(
        route, state, Replicas.NONE, route.split().share(), state.share());
  }
}
