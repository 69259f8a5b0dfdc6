package dev.turnout.app.cli.deadletters;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterDeletion;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.DeadLetterScan.Purpose;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "delete",
    description = "Shows dead letters and parked messages, asks, and deletes them for good.",
    footer = {"%nExample:", "  turnout dlq delete orders --job-type Ping --reason 'test data'"})
final class DlqDeleteCommand extends DlqSubcommand {
  @Option(names = "--dry-run", description = "Only show them.")
  private boolean dryRun;

  @Mixin private final ReasonOption reason = new ReasonOption();

  @Override
  void run(OpenRoute opened) {
    Set<Side> from = sides(Side.LEGACY, Side.CANDIDATE);
    LetterTable table = new LetterTable(isJson() ? err() : out());
    Consumer<List<RouteDeadLetter>> show =
        page -> table.print(page.stream().map(RouteDeadLetter::summary).toList());
    DeadLetterDeletion deletion =
        new DeadLetterDeletion(opened.route(), opened.store(), reason.actor());
    if (yes && !dryRun) {
      try (DeadLetterScan letters = open(opened, from, Purpose.REMOVE)) {
        report(deletion.run(letters, limit(Long.MAX_VALUE), show));
      }
      return;
    }
    // Two passes, since some brokers hide the letters from everybody while one is open.
    Set<String> shown = preview(opened, from, show);
    String count = ReportText.count(shown.size(), "message");
    if (dryRun || shown.isEmpty()) {
      print(new DeadLetterDeletion.Summary(shown.size(), null), "Would delete " + count + ".");
    } else if (agrees("This deletes " + count + " for good.")) {
      try (DeadLetterScan letters =
          scan(opened, from, letter -> shown.remove(letter.fingerprint()), Purpose.REMOVE)) {
        report(deletion.run(letters, shown.size(), page -> {}));
      }
      if (!shown.isEmpty()) {
        throw new CommandFailure(
            "Did not find %s again as shown, or somebody has replayed or deleted from that queue meanwhile. Run the command again."
                .formatted(ReportText.count(shown.size(), "message")));
      }
    } else {
      throw new ConfigException("Nothing was deleted; add --yes to delete without being asked.");
    }
  }

  /** Returns the fingerprints of those that it showed. */
  private Set<String> preview(
      OpenRoute opened, Set<Side> from, Consumer<List<RouteDeadLetter>> show) {
    Set<String> shown = new HashSet<>();
    try (DeadLetterScan letters = open(opened, from, Purpose.LOOK)) {
      for (long left = limit(Long.MAX_VALUE); left > 0; ) {
        List<RouteDeadLetter> page = letters.next().stream().limit(left).toList();
        if (page.isEmpty()) {
          break;
        }
        show.accept(page);
        page.forEach(letter -> shown.add(letter.fingerprint()));
        left -= page.size();
      }
    }
    return shown;
  }

  private void report(DeadLetterDeletion.Summary summary) {
    print(summary, "Deleted " + ReportText.count(summary.deleted(), "message") + ".");
    if (summary.stopped() != null) {
      throw new CommandFailure(
          "The deletion stopped early, and the rest is where it was: " + summary.stopped());
    }
  }
}
