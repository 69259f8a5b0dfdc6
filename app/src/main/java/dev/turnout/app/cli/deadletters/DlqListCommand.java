package dev.turnout.app.cli.deadletters;

import dev.turnout.app.cli.Terminal;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Lists dead letters and parked messages, 100 unless --limit says otherwise.",
    footer = {"%nExample:", "  turnout dlq list orders --error timeout --since 2h"})
final class DlqListCommand extends DlqSubcommand {
  private static final int REASON_WIDTH = 80;

  /**
   * @param more whether the limit left some out
   */
  private record Printed(List<RouteDeadLetter.Summary> letters, boolean more) {}

  @Override
  void run(OpenRoute opened) {
    long limit = Math.min(limit(100), Long.MAX_VALUE - 1);
    List<RouteDeadLetter.Summary> found;
    try (DeadLetterScan letters = open(opened, sides(Side.values()))) {
      found = letters.stream().limit(limit + 1).map(RouteDeadLetter::summary).toList();
    }
    Printed printed = new Printed(found.stream().limit(limit).toList(), found.size() > limit);
    print(printed, () -> words(printed));
  }

  private void words(Printed printed) {
    if (printed.letters().isEmpty()) {
      out().println("No dead letter or parked message matches.");
    } else {
      table(printed.letters());
    }
    if (printed.more()) {
      out().println("There are more; raise --limit, or narrow the filters.");
    }
  }

  private void table(List<RouteDeadLetter.Summary> letters) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("ID", "SIDE", "FAILED", "JOB TYPE", "KEY", "ATTEMPTS", "REASON"));
    for (RouteDeadLetter.Summary letter : letters) {
      String reason =
          Terminal.text(
              letter.reason() == null ? null : letter.reason().lines().findFirst().orElse(""));
      rows.add(
          List.of(
              Terminal.text(letter.id()),
              letter.side().label(),
              Terminal.time(letter.failedAt()),
              Terminal.text(letter.jobType()),
              Terminal.text(letter.key()),
              Terminal.text(letter.attempts()),
              reason.length() > REASON_WIDTH ? reason.substring(0, REASON_WIDTH) + "..." : reason));
    }
    String format =
        IntStream.range(0, rows.get(0).size() - 1)
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .mapToObj(width -> "%-" + width + "s  ")
            .collect(Collectors.joining("", "", "%s%n"));
    rows.forEach(row -> out().printf(format, row.toArray()));
  }
}
