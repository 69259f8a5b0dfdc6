package dev.turnout.app.dashboard;

import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.comparator.situation.Situation.Severity;
import dev.turnout.rollout.commands.Status;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The page of all routes, with the worst first. */
public record RouteList(String time, List<Entry> entries) {
  /**
   * @param waiting the queues that hold messages, in a sentence; empty if none is known to
   */
  public record Entry(String name, Situation situation, String waiting) {
    public String link() {
      return RouteView.link(".", name);
    }

    public boolean needsAttention() {
      return situation.severity().compareTo(Severity.WARNING) >= 0;
    }
  }

  static RouteList of(Status status) {
    return new RouteList(
        status.routes().values().iterator().next().facts().times().format(status.at()),
        status.routes().entrySet().stream()
            .map(
                route ->
                    new Entry(
                        route.getKey(),
                        route.getValue().situation(),
                        waiting(route.getValue().queues())))
            .sorted(
                Comparator.comparing(
                    entry -> entry.situation().severity(), Comparator.reverseOrder()))
            .toList());
  }

  private static String waiting(Map<String, Status.Queue> queues) {
    String counts =
        queues.entrySet().stream()
            .filter(queue -> queue.getValue().ready() != null && queue.getValue().ready() > 0)
            .map(queue -> queue.getKey() + " " + ReportText.number(queue.getValue().ready()))
            .collect(Collectors.joining(", "));
    return counts.isEmpty() ? "" : "Waiting: " + counts + ".";
  }

  public String headline() {
    long troubled = entries.stream().filter(Entry::needsAttention).count();
    return troubled == 0
        ? "None of the %d routes needs attention".formatted(entries.size())
        : "%d of %d routes %s attention"
            .formatted(troubled, entries.size(), troubled == 1 ? "needs" : "need");
  }
}
