package dev.turnout.app.cli.deadletters;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.CommandFailure;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterReplay;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Sends the dead letters and parked messages that are there now to a side again, and removes them.",
    footer = {"%nExample:", "  turnout dlq replay orders --side candidate --to legacy --rate 50"})
final class DlqReplayCommand extends DlqSubcommand {
  @Option(
      names = "--to",
      paramLabel = "SIDE",
      description = "legacy (the default) or candidate. The shadow's go back to the shadow.")
  private @Nullable Side to;

  @Option(names = "--rate", paramLabel = "N", description = "Messages a second (default: 1000).")
  private long rate = 1000;

  @Option(names = "--dry-run", description = "Only count them.")
  private boolean dryRun;

  @Override
  void run(OpenRoute opened) {
    if (rate < 1) {
      throw new ConfigException("--rate must be at least 1.");
    }
    Set<Side> from = sides(Side.LEGACY, Side.CANDIDATE);
    Side destination = requireNonNullElse(to, side == Side.SHADOW ? Side.SHADOW : Side.LEGACY);
    DeadLetterReplay replay =
        new DeadLetterReplay(
            opened.route(), opened.connections().broker(), opened.store(), from, destination);
    ComparisonProgress progress = progress();
    long limit = limit(Long.MAX_VALUE);
    DeadLetterReplay.Summary summary;
    try (DeadLetterScan letters = open(opened, from)) {
      summary =
          dryRun
              ? replay.count(letters, limit)
              : replay.run(
                  letters, limit, rate, () -> progress.reached("replaying", letters.progress()));
    }
    print(summary, words(summary, destination));
    if (summary.stopped() != null) {
      throw new CommandFailure(
          "The replay stopped early, and the rest is where it was: " + summary.stopped());
    }
    if (summary.unfit() > 0) {
      throw new CommandFailure(
          "The %s queue cannot take %s; they are where they were."
              .formatted(destination.label(), ReportText.count(summary.unfit(), "message")));
    }
    if (summary.expired() > 0) {
      throw new CommandFailure(
          "Left %s whose time limit has passed and cannot be removed, as a worker would not run them; dispatch them again from the application."
              .formatted(ReportText.count(summary.expired(), "message")));
    }
  }

  private String words(DeadLetterReplay.Summary summary, Side destination) {
    return "%s %s to the %s side.%s"
        .formatted(
            dryRun ? "Would send" : "Sent",
            ReportText.count(summary.sent(), "message"),
            destination.label(),
            summary.outsideShare() == 0
                ? ""
                : " Left %s that the share in force gives to legacy; use --to legacy for those."
                    .formatted(ReportText.number(summary.outsideShare())));
  }
}
