package dev.turnout.app.cli.deadletters;

import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.DeadLetterScan.Purpose;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Lists dead letters and parked messages, 100 unless --limit says otherwise.",
    footer = {"%nExample:", "  turnout dlq list orders --error timeout --since 2h"})
final class DlqListCommand extends DlqSubcommand {
  /**
   * @param more whether the limit left some out
   */
  private record Printed(List<RouteDeadLetter.Summary> letters, boolean more) {}

  @Override
  void run(OpenRoute opened) {
    long limit = Math.min(limit(100), Long.MAX_VALUE - 1);
    List<RouteDeadLetter.Summary> found;
    try (DeadLetterScan letters = open(opened, sides(Side.values()), Purpose.LOOK)) {
      found = letters.stream().limit(limit + 1).map(RouteDeadLetter::summary).toList();
    }
    Printed printed = new Printed(found.stream().limit(limit).toList(), found.size() > limit);
    print(printed, () -> words(printed));
  }

  private void words(Printed printed) {
    if (printed.letters().isEmpty()) {
      out().println("No dead letter or parked message matches.");
    } else {
      new LetterTable(out()).print(printed.letters());
    }
    if (printed.more()) {
      out().println("There are more; raise --limit, or narrow the filters.");
    }
  }
}
