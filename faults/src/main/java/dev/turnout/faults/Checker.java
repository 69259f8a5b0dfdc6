package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.testkit.TestMessage;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The promises, each as a search of a finished history for what breaks it. */
enum Checker {
  LOST,
  INVENTED,
  ALTERED,
  DUPLICATED,
  ABOVE_SHARE,
  FED_AFTER_ROLLBACK,
  STRAYED,
  SHADOW_IN_LIVE,
  OUT_OF_ORDER,
  FALSE_PASS,
  FALSE_ZERO,
  SLOW_FAILOVER,
  STALLED;

  static final Duration FAILOVER_LIMIT = Duration.ofSeconds(30);

  /** The broken promises, each with its cases. */
  static Map<Checker, List<String>> judge(RouteHistory history) {
    Map<Checker, List<String>> broken = new EnumMap<>(Checker.class);
    for (Checker checker : values()) {
      List<String> cases = checker.cases(history).toList();
      if (!cases.isEmpty()) {
        broken.put(checker, cases);
      }
    }
    return broken;
  }

  static String describe(Map<Checker, List<String>> broken) {
    return broken.entrySet().stream()
        .map(
            one ->
                "  %s, %d: %s%n"
                    .formatted(
                        one.getKey(),
                        one.getValue().size(),
                        one.getValue().stream().limit(5).toList()))
        .collect(Collectors.joining());
  }

  private Stream<String> cases(RouteHistory history) {
    return switch (this) {
      case LOST -> history.awaited().stream().map(number -> "m-" + number);
      case INVENTED ->
          history
              .received()
              .map(HistoryEvent.Received::body)
              .filter(body -> history.original(body).isEmpty());
      case ALTERED -> history.received().flatMap(received -> altered(history, received).stream());

      case DUPLICATED ->
          history.repeats().stream()
              .filter(
                  repeat ->
                      repeat.origin() == Origin.SOURCE
                          ? history.terms.exactlyOnce()
                          : history.terms.replaysOnce())
              .map(Checker::name);
      case ABOVE_SHARE -> new SideChecker(history).aboveShare();
      case FED_AFTER_ROLLBACK -> new SideChecker(history).fedAfterRollback();
      case STRAYED -> new SideChecker(history).strayed();
      case SHADOW_IN_LIVE ->
          history
              .arrivals()
              .filter(arrival -> arrival.origin() == Origin.SHADOW)
              .map(Checker::name);
      case OUT_OF_ORDER -> history.terms.ordered() ? overtaken(history) : Stream.empty();
      case FALSE_PASS -> new StatusChecker(history).falsePasses.stream();
      case FALSE_ZERO -> new StatusChecker(history).falseZeros.stream();
      case SLOW_FAILOVER ->
          history
              .all(HistoryEvent.Rerouted.class)
              .filter(rerouted -> rerouted.took().compareTo(FAILOVER_LIMIT) > 0)
              .map(rerouted -> "routing resumed after " + rerouted.took().toSeconds() + " s");
      case STALLED -> history.all(HistoryEvent.Stalled.class).map(HistoryEvent.Stalled::what);
    };
  }

  private static Optional<String> altered(RouteHistory history, HistoryEvent.Received got) {
    return history
        .original(got.body())
        .filter(
            sent ->
                !sent.sample().body().equals(got.body()) || !sent.envelope().equals(got.envelope()))
        .map(sent -> got + " after " + sent);
  }

  /** Across both live sides, by each message's first arrival. */
  private static Stream<String> overtaken(RouteHistory history) {
    Set<TestMessage> excused = new SideChecker(history).underWayInIsolation();
    Set<TestMessage> seen = new HashSet<>();
    Map<String, Integer> latest = new HashMap<>();
    return history
        .arrivals()
        .filter(arrival -> arrival.origin() == Origin.SOURCE && seen.add(arrival.sample()))
        .filter(
            arrival ->
                latest.merge(arrival.sample().key(), arrival.sample().number(), Math::max)
                    > arrival.sample().number())
        .filter(arrival -> !excused.contains(arrival.sample()))
        .map(arrival -> name(arrival) + " after m-" + latest.get(arrival.sample().key()));
  }

  private static String name(RouteHistory.Arrival arrival) {
    return arrival.sample().id() + " on " + arrival.side();
  }
}
