package dev.turnout.app.cli.deadletters;

import picocli.CommandLine.Command;

@Command(
    name = "dlq",
    description = "Lists, shows, replays and deletes dead letters and parked messages.",
    subcommands = {
      DlqListCommand.class,
      DlqShowCommand.class,
      DlqReplayCommand.class,
      DlqDeleteCommand.class
    },
    footer = {"%nExample:", "  turnout dlq list orders --side candidate"})
public final class DlqCommand {}
