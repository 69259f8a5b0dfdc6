package dev.turnout.app.cli.deadletters;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterReplay;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.DeadLetterScan.Purpose;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

  @Mixin private final ReasonOption reason = new ReasonOption();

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
    try (DeadLetterScan letters = open(opened, from, dryRun ? Purpose.LOOK : Purpose.REMOVE)) {
      summary =
          dryRun
              ? replay.count(letters, limit)
              : replay.run(
                  letters,
                  limit,
                  rate,
                  reason.actor(),
                  () -> progress.reached("replaying", letters.progress()));
    }
    print(summary, summary.words(dryRun ? "Would send" : "Sent", destination));
    String problem = summary.problem(destination);
    if (problem != null) {
      throw new CommandFailure(problem);
    }
  }
}
