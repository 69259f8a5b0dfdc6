package dev.turnout.app.dashboard;

import dev.turnout.brokers.QueueRef;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.Traffic;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.Status;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cards that show a route's source and sides. */
public record Flow(
    RouteConfig route, Status.Route status, Map<String, Double> rates, Map<Side, Long> letters) {

  /**
   * @param part of the keys that it gets, in words; empty for the source
   * @param percent the same as the length of its bar
   * @param alarm what is wrong with its queue
   */
  public record Card(
      String name,
      String queue,
      String part,
      BigDecimal percent,
      @Nullable String alarm,
      List<String> facts) {}

  public List<Card> cards() {
    return Stream.concat(
            Stream.of(source()), Stream.of(Side.values()).filter(this::exists).map(this::side))
        .toList();
  }

  private boolean exists(Side side) {
    return route.topology().queue(side) != null || percent(side).signum() > 0;
  }

  private Card source() {
    List<String> facts = new ArrayList<>();
    if (!rates.isEmpty()) {
      facts.add(
          rate(
              rates.getOrDefault(Side.LEGACY.label(), 0.0)
                  + rates.getOrDefault(Side.CANDIDATE.label(), 0.0)));
    }
    depth(Status.SOURCE).forEach(facts::add);
    return new Card(
        Status.SOURCE,
        route.topology().source().name(),
        "",
        BigDecimal.valueOf(100),
        live().sourceBacklog() == null ? null : "work is piling up",
        facts);
  }

  private Card side(Side side) {
    List<String> facts = new ArrayList<>();
    Double rate = rates.get(side.label());
    if (rate != null) {
      facts.add(rate(rate));
    }
    depth(side.label()).forEach(facts::add);
    if (status.routed() != null) {
      facts.add(ReportText.number(status.routed().get(side.label())) + " routed");
    }
    Long dead = letters.get(side);
    if (dead != null) {
      facts.add(ReportText.count(dead, "dead letter"));
    }
    QueueRef queue = route.topology().queue(side);
    Traffic traffic = status.facts().traffic();
    return new Card(
        side.label(),
        queue == null ? "the inert table" : queue.name(),
        traffic == null
            ? ReportText.UNKNOWN
            : traffic.percent(side) + (side == Side.SHADOW ? " copied" : ""),
        percent(side),
        live()
            .trouble(side)
            .map(one -> one.isDown() ? "no consumer" : "falling behind")
            .orElse(null),
        facts);
  }

  private BigDecimal percent(Side side) {
    Traffic traffic = status.facts().traffic();
    return traffic == null ? BigDecimal.ZERO : traffic.of(side);
  }

  private Stream<String> depth(String queue) {
    return Stream.ofNullable(status.queues().get(queue)).map(Status.Queue::words);
  }

  private Live live() {
    return Objects.requireNonNull(status.facts().live());
  }

  private static String rate(double perSecond) {
    return ReportText.rounded(perSecond) + " a second";
  }
}
