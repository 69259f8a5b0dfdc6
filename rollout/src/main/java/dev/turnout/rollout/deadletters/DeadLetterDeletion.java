package dev.turnout.rollout.deadletters;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.rollout.state.Actor;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Deletes dead letters for good, and says so in the route's history. */
public record DeadLetterDeletion(RouteConfig route, Store store, Actor actor) {
  /**
   * @param stopped why it ended early; otherwise null
   */
  public record Summary(long deleted, @Nullable String stopped) {}

  /**
   * @param show gets each page before it is deleted
   */
  public Summary run(DeadLetterScan letters, long limit, Consumer<List<RouteDeadLetter>> show) {
    Map<Letterbox, Long> counts = new LinkedHashMap<>();
    long deleted = 0;
    String stopped = null;
    try {
      while (deleted < limit) {
        List<RouteDeadLetter> page = letters.next().stream().limit(limit - deleted).toList();
        if (page.isEmpty()) {
          break;
        }
        show.accept(page);
        letters.stopIfInterrupted();
        letters.remove(page);
        deleted += page.size();
        counts.merge(page.get(0).box(), (long) page.size(), Long::sum);
      }
    } catch (BrokerException | StoreException e) {
      stopped = e.getMessage();
    }
    try {
      if (deleted > 0) {
        new RouteControls(store).record(route, "delete", words(counts), actor);
      }
    } catch (StoreException e) {
      stopped = requireNonNullElse(stopped, e.getMessage());
    }
    return new Summary(deleted, stopped);
  }

  private static String words(Map<Letterbox, Long> counts) {
    return counts.entrySet().stream()
        .map(
            count ->
                "%s of the %s side"
                    .formatted(
                        ReportText.count(
                            count.getValue(),
                            count.getKey().parked() ? "parked message" : "dead letter"),
                        count.getKey().side().label()))
        .collect(Collectors.joining(" and ", "deleted ", ""));
  }
}
