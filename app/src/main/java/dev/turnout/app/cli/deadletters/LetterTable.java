package dev.turnout.app.cli.deadletters;

import dev.turnout.app.cli.Terminal;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** Prints dead letters as a table, page by page. A later page can only widen a column. */
final class LetterTable {
  private static final int REASON_WIDTH = 80;
  private static final List<String> HEADINGS =
      List.of("ID", "SIDE", "FAILED", "JOB TYPE", "MESSAGE", "KEY", "ATTEMPTS", "REASON");

  private final PrintWriter out;
  private final int[] widths = new int[HEADINGS.size() - 1];
  private boolean begun;

  LetterTable(PrintWriter out) {
    this.out = out;
  }

  void print(List<RouteDeadLetter.Summary> letters) {
    List<List<String>> rows = new ArrayList<>(begun ? List.of() : List.of(HEADINGS));
    begun = true;
    letters.forEach(letter -> rows.add(row(letter)));
    StringBuilder format = new StringBuilder();
    for (int column = 0; column < widths.length; column++) {
      for (List<String> row : rows) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
      format.append("%-").append(widths[column]).append("s  ");
    }
    String line = format.append("%s%n").toString();
    rows.forEach(row -> out.printf(line, row.toArray()));
  }

  private static List<String> row(RouteDeadLetter.Summary letter) {
    String reason =
        Terminal.text(
            letter.reason() == null ? null : letter.reason().lines().findFirst().orElse(""));
    return List.of(
        Terminal.text(letter.id()),
        letter.side().label(),
        Terminal.time(letter.failedAt()),
        Terminal.text(letter.jobType()),
        Terminal.text(letter.messageId()),
        Terminal.text(letter.key()),
        Terminal.text(letter.attempts()),
        reason.length() > REASON_WIDTH ? reason.substring(0, REASON_WIDTH) + "..." : reason);
  }
}
