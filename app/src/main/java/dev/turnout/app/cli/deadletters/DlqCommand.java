package dev.turnout.app.cli.deadletters;

import picocli.CommandLine.Command;

@Command(
    name = "dlq",
    description = "Lists, shows and replays dead letters and parked messages.",
    subcommands = {DlqListCommand.class, DlqShowCommand.class, DlqReplayCommand.class},
    footer = {"%nExample:", "  turnout dlq list orders --side candidate"})
public final class DlqCommand {}
