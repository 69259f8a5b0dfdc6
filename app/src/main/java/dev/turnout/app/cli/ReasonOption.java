package dev.turnout.app.cli;

import dev.turnout.rollout.state.Actor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --reason} of a command that the history records. Use it as a {@code @Mixin}. */
public final class ReasonOption {
  @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the history.")
  private @Nullable String reason;

  public Actor actor() {
    return Actor.atCommandLine(reason);
  }
}
