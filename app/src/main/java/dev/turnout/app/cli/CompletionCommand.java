package dev.turnout.app.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Prints the script that completes commands and options in bash and zsh.",
    footer = {"%nExample:", "  source <(turnout completion)"})
final class CompletionCommand extends Subcommand {
  @Spec private @Nullable CommandSpec self;

  @Override
  public Integer call() {
    out().println(AutoComplete.bash("turnout", requireNonNull(self).root().commandLine()));
    return ExitCode.OK;
  }
}
