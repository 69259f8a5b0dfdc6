package dev.turnout.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Turnout;

/** Times the ways in which somebody on call looks at a running router. */
public final class OperatorLatency {
  public static final String STATUS = "status s";

  private OperatorLatency() {}

  public static TrialFigures time(Turnout turnout, String route, TrialFigures reading) {
    return reading
        .with(STATUS, seconds(() -> Processes.command(turnout, "status").assertExit(0)))
        .with(
            "history s", seconds(() -> Processes.command(turnout, "history", route).assertExit(0)))
        .with("/metrics s", page(turnout, "/metrics"))
        .with("dashboard s", page(turnout, "/"))
        .with("a route's page s", page(turnout, "/?route=" + route));
  }

  private static double page(Turnout turnout, String path) {
    return seconds(() -> assertThat(turnout.get(path).statusCode()).as(path).isEqualTo(200));
  }

  public static double seconds(Runnable look) {
    long began = System.nanoTime();
    look.run();
    return (System.nanoTime() - began) / 1e9;
  }
}
